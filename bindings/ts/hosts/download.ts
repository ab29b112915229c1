/** Fetches and compiles a wasm file. */
export async function download(location: string | URL): Promise<WebAssembly.Module> {
  const response = await fetch(location);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  // Streaming lets the browser cache the compiled code, but it insists on a content type that some hosts lack.
  const typed = response.headers.get("content-type") === "application/wasm";
  return typed ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

import type { ComponentChildren } from "preact";
import { Alert, Card } from "./controls.js";
import { useAction } from "./requests.js";
import { type Format, identifierOf, type Snippets } from "./snippets.js";

const formats: Record<Format, { name: string; usedIn: string }> = {
  safetensors: { name: "model", usedIn: "JavaScript" },
  onnx: { name: "ONNX", usedIn: "ONNX Runtime" },
  h: { name: "C", usedIn: "C" },
};

// Long enough for a visitor to choose where the file goes.
const keepUrlMs = 60_000;

interface DownloadsProps {
  /** The model on screen. Without one, the buttons are disabled. */
  model?: { export(format: Format, name: string): Promise<BlobPart> };
  stem: string;
  snippets: Snippets;
  children?: ComponentChildren;
}

export function Code({ id, children }: { id?: string; children: string }) {
  return (
    <pre>
      <code id={id}>{children}</code>
    </pre>
  );
}

export function Downloads({ model, stem, snippets, children }: DownloadsProps) {
  const { error, attempt } = useAction(model);
  async function download(format: Format): Promise<void> {
    const content = await model?.export(format, identifierOf(stem));
    if (!content) return;
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: `${stem}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), keepUrlMs);
  }
  const offered = Object.entries(snippets) as [Format, string][];
  return (
    <Card title="Take it with you">
      <div class="toolbar">
        {offered.map(([format]) => (
          <button key={format} type="button" disabled={!model} onClick={() => attempt(() => download(format))}>
            Download {formats[format].name}
          </button>
        ))}
      </div>
      <Alert error={error} />
      {offered.map(([format, code], i) => (
        <details key={format} open={i === 0} data-format={format}>
          <summary>Use it from {formats[format].usedIn}</summary>
          <Code>{code}</Code>
        </details>
      ))}
      {children}
    </Card>
  );
}

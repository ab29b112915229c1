const signatures: [RegExp, string][] = [
  [/^\s*<(!doctype|html|head|body|!--|\?xml)/i, "a web page, probably a server's error page"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer"],
  [/^PK\x03\x04/, "a zip archive, such as .npz or .xlsx"],
  [/^.NUMPY/, "a NumPy .npy file"],
  [/^%PDF/, "a PDF"],
  [/^.PNG/, "a PNG image"],
  [/^.{8}\{"__metadata__"/s, "a saved model"],
];

/** What a file is, if it is one of the kinds that commonly arrive in place of the right one. */
export function recognise(file: Uint8Array): string | undefined {
  const start = new TextDecoder().decode(file.slice(0, 256));
  return signatures.find(([signature]) => signature.test(start))?.[1];
}

export function describeWrongFile(file: Uint8Array, expected: string): string {
  const kind = file.length === 0 ? "empty" : recognise(file);
  return `This is the wrong file: it is ${kind ? `${kind}, ` : ""}not ${expected}.`;
}

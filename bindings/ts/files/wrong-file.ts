/** How much of a file the signatures see. A web page may start with blank lines or a comment. */
const signatureBytes = 256;

// Each is matched against bytes, one to a character. None may match a row of names, such as "%PDF,x" or "<body>,<head>".
const signatures: [RegExp, string][] = [
  [
    /^(\xef\xbb\xbf)?\s*(<!--.*-->\s*)?<(!doctype\s|\?xml\s|!--(?!.*-->)|(html|head|body|title|h1)(\s[^>]*)?>(?![,;\t|]))/is,
    "a web page, probably a server's error page",
  ],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer"],
  [/^PK\x03\x04/, "a zip archive, such as .npz or .xlsx"],
  [/^\xd0\xcf\x11\xe0/, "an Office document, such as .xls"],
  [/^(BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd)/, "a bzip2, xz or Zstandard archive"],
  [/^\x93NUMPY/, "a NumPy .npy file"],
  [/^\0\0[\x08\x09\x0b-\x0e][\x01-\x04]\0/, "an IDX file"],
  [/^\x89HDF\r\n/, "an HDF5 file"],
  [/^MATLAB \d\.\d MAT-file, Platform/, "a MATLAB .mat file"],
  [/^PAR1\x15/, "a Parquet file"],
  [/^%PDF-\d\.\d/, "a PDF"],
  [/^\x89PNG\r\n/, "a PNG image"],
  [/^\xff\xd8\xff/, "a JPEG image"],
  [/^.{4}\0{4}\{"__metadata__"/s, "a saved model"],
];

/** What a file is, if it is one of the kinds that commonly arrive in place of the right one. */
export function recognise(file: Uint8Array): string | undefined {
  const start = String.fromCharCode(...file.subarray(0, signatureBytes));
  return signatures.find(([signature]) => signature.test(start))?.[1];
}

export function describeWrongFile(file: Uint8Array, expected: string): string {
  const kind = file.length === 0 ? "empty" : recognise(file);
  return `This is the wrong file: it is ${kind ? `${kind}, ` : ""}not ${expected}.`;
}

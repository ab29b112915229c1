import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { viewOf } from "../../files/view.js";
import { describe, refuse } from "../../options.js";
import { sliceBytes } from "../limits.js";
import { AmbiguousCsvError } from "./ambiguity.js";

/** The library's light entry leaves out the large tables of these. Browsers and Node have their own. */
const eastAsian = ["big5", "euc-jp", "euc-kr", "gb18030", "gbk", "iso-2022-jp", "shift_jis"];
/** How much of the text before a bad byte a message quotes. */
const quotedLength = 30;

/** The Encoding Standard's name for a label, such as "windows-1252" for "latin1". */
export function checkEncoding(label: unknown = "utf-8"): string {
  const name = typeof label === "string" ? normalizeEncoding(label) : null;
  // "replacement" stands for the encodings that the standard has withdrawn.
  if (name && name !== "replacement") return name;
  return refuse("encoding", label, 'a label of the Encoding Standard, such as "windows-1252" or "utf-16le"');
}

function* decodeSlices(file: Uint8Array, encoding: string, fatal: boolean): Generator<string> {
  const decoder = new (eastAsian.includes(encoding) ? globalThis.TextDecoder : TextDecoder)(encoding, { fatal });
  for (let at = 0, { length } = file; at < length; at += sliceBytes)
    yield decoder.decode(viewOf(file).subarray(at, at + sliceBytes), { stream: at + sliceBytes < length });
}

/** Finds the first character that could not be decoded, and says where it is. */
function describeFault(file: Uint8Array, encoding: string): string {
  let line = 1;
  let lineSoFar = "";
  for (const text of decodeSlices(file, encoding, false)) {
    const at = text.search(/[\0\ufffd]/);
    const lines = (lineSoFar + (at < 0 ? text : text.slice(0, at))).split(/\r\n|\r(?!$)|\n/);
    line += lines.length - 1;
    lineSoFar = (lines.at(-1) as string).slice(-quotedLength);
    if (at < 0) continue;
    const place = `Line ${line} is not ${encoding.toUpperCase()} text${lineSoFar && ` after ${describe(lineSoFar)}`}`;
    return text[at] === "\0"
      ? `${place}: it has a zero byte. Unless the file is damaged, pass its encoding, such as encoding: "utf-16le".`
      : `${place}. Save the file as UTF-8, or pass its encoding, such as encoding: "windows-1252".`;
  }
  return `The file is not ${encoding.toUpperCase()} text.`;
}

/** A file's text, a slice at a time. As in the Encoding Standard, a byte-order mark overrules the given encoding. */
export function* decode(file: Uint8Array, given: string): Generator<string> {
  const encoding = getBOMEncoding(file) ?? given;
  const refusal = () => new AmbiguousCsvError("encoding", describeFault(file, encoding));
  try {
    for (const text of decodeSlices(file, encoding, true)) {
      if (text.includes("\0")) throw refusal();
      yield text;
    }
  } catch (error) {
    // A decoder reports bad bytes with a TypeError, which may come from another realm.
    throw (error as Error).name === "TypeError" ? refusal() : error;
  }
}

import { globSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";

const read = (file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n");
const reference = read("docs/api.md");

/** The rows of a page's tables, heads included, each as its cells and the number of columns that its table has. */
function rowsOf(page) {
  const cellsOf = (line) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim());
  const tables = page.replace(/^```.*?^```/gms, "").match(/(?:^ *\|.*\n?)+/gm) ?? [];
  return tables.flatMap((table) => {
    const [head, rule = [], ...body] = table.trim().split("\n").map(cellsOf);
    return [head, ...body].map((cells) => ({ cells, columns: rule.length }));
  });
}

/** Markdown fills a short row with empty cells and drops the end of a long one, so those count too. */
const incompleteRows = (page) =>
  rowsOf(page)
    .filter(({ cells, columns }) => cells.length !== columns || cells.includes(""))
    .map(({ cells }) => cells.join(" | "));

/** The names that start a row under a heading, and have a sentence beside them. `new X(…)` names "constructor". */
function describedUnder(page, heading) {
  const section = page.split(/^#+ /m).find((text) => text.split("\n")[0].replaceAll("`", "") === heading) ?? "";
  return rowsOf(section).flatMap(({ cells: [member, description = ""] }) => {
    const [, isNew, name] = /^`(new )?(?:\w+\.)?(\w+)(?:\(.*\))?`$/.exec(member) ?? [];
    return name && /^[A-Z].* .*\.$/.test(description) ? [isNew ? "constructor" : name] : [];
  });
}

const declarations = globSync("dist/**/*.d.ts", { exclude: ["dist/cjs/**", "dist/wasm/**"] })
  .map(read)
  .join("\n");

/** The declarations tell what is public: unlike a prototype, they have the fields and leave out what is internal. */
function membersOf(name) {
  const declaration = new RegExp(`^export (?:declare (?:abstract )?class|interface) ${name}\\b.*\\n([^]*?)^}`, "m");
  const [, body] = declaration.exec(declarations);
  const members = body.matchAll(/^ {4}(?:(?:static|readonly|abstract|get|set) )*(\w+)\??[(<:]/gm);
  return [...new Set(members.map(([, member]) => member))];
}

const entries = Object.fromEntries(
  await Promise.all(
    ["modenet", "modenet/io", "modenet/onnx", "modenet/c"].map(async (entry) => [entry, await import(entry)]),
  ),
);
const isClass = (value) => /^class\b/.test(String(value));
const isError = (value) => value.prototype instanceof Error;

function undescribedExports(page, entry) {
  const isDescribed = ([name, value]) => {
    if (isError(value)) return describedUnder(page, "Errors").includes(name);
    return isClass(value) ? describedUnder(page, name).length > 0 : describedUnder(page, entry).includes(name);
  };
  return Object.entries(entries[entry])
    .filter((each) => !isDescribed(each))
    .map(([name]) => name);
}

const classes = Object.values(entries)
  .flatMap(Object.entries)
  .filter(([, value]) => isClass(value));
// These are exported as types alone, since users get them only as the results of calls.
const results = ["Stepper", "TpModel", "Table"];

function undescribedMembers(page, name) {
  const value = new Map(classes).get(name);
  const isModel = value !== undefined && !isError(value);
  const members = [...membersOf(name), ...(isModel ? membersOf("Model") : [])];
  const described = [...describedUnder(page, name), ...(isModel ? describedUnder(page, "Every model") : [])];
  // An error's name is that of every Error. The base of the models has a constructor that users never call.
  const isExempt = (member) =>
    (member === "name" && !isModel) || (member === "constructor" && !membersOf(name).includes(member));
  return [...new Set(members)].filter((member) => !described.includes(member) && !isExempt(member));
}

test.each(Object.keys(entries))("the API reference describes every export of %s", (entry) => {
  expect(undescribedExports(reference, entry)).toEqual([]);
});

test.each([...classes.map(([name]) => name), ...results])("the API reference describes every member of %s", (name) => {
  expect(undescribedMembers(reference, name)).toEqual([]);
});

test.each(["README.md", ...globSync("docs/*.md").sort()])("no table of %s has an empty cell or head", (page) => {
  expect(incompleteRows(read(page))).toEqual([]);
});

describe("these checks notice", () => {
  const without = (start) =>
    reference
      .split("\n")
      .filter((line) => !line.startsWith(start))
      .join("\n");

  test.each([
    ["modenet", "fold", "| `fold("],
    ["modenet", "ShapeError", "| `ShapeError`"],
    ["modenet", "FieldForecaster", "### `FieldForecaster`"],
    ["modenet/io", "writeNpy", "| `writeNpy("],
    ["modenet/onnx", "toOnnx", "| `toOnnx("],
    ["modenet/c", "toC", "| `toC("],
  ])("that the export of %s called %s is missing", (entry, name, line) => {
    expect(undescribedExports(without(line), entry)).toEqual([name]);
  });

  test.each([
    ["a method that other classes have too", "MatrixNet", "classify", "| `classify(x)"],
    ["a getter", "Classifier", "labels", "| `labels`"],
    ["a static", "MatrixNet", "paper", "| `MatrixNet.paper("],
    ["a field", "VaryingModel", "grid", "| `grid`"],
    ["a constructor", "BilinearModel", "constructor", "| `new BilinearModel("],
    ["an inherited member", "FieldForecaster", "metadata", "| `metadata`"],
    ["a member of a result", "Table", "rowCount", "| `rowCount`"],
  ])("that %s is missing", (_, name, member, line) => {
    expect(undescribedMembers(without(line), name)).toEqual([member]);
  });

  test("a row without a sentence", () => {
    const clipped = reference.replace(/^\| `memory\(\)` \|.*/m, "| `memory()` | `{ bytesInUse, heapBytes }` |");
    expect(undescribedExports(clipped, "modenet")).toEqual(["memory"]);
  });

  test("an empty head, an empty cell and a short row, but not an escaped bar or a block of code", () => {
    const page = "| | B |\n| --- | --- |\n| a | |\n| a |\n| a \\| b | c |\n\n```text\n| | |\n```\n";
    expect(incompleteRows(page)).toEqual([" | B", "a | ", "a"]);
  });
});

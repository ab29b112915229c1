import type { CsvOptions } from "modenet/io";
import { Alert, Card, Select } from "../../shared/controls.js";
import { counted } from "../../shared/format.js";
import { times } from "../../shared/numbers.js";
import type { Question } from "./questions.js";
import type { Kind, Role } from "./roles.js";
import type { Upload } from "./upload.js";

const kindNames: Record<Kind, string> = { table: "Separate measurements", series: "A time series" };

const commonRoles = { parameter: "Parameter", input: "Input", output: "Output" };
const roleNames = {
  table: { ...commonRoles, ignore: "Not used" },
  series: { ...commonRoles, time: "Time", ignore: "Not used" },
} as Record<Kind, Record<Role, string>>;

const unusable = { ignore: "Not used: not numbers" } as Record<Role, string>;

const explanations: Record<Kind, string> = {
  table:
    "A parameter is a condition that is held for a whole sweep, such as temperature. An input is what is swept, " +
    "such as frequency.",
  series: "An input drives the system, such as a pump's voltage. A parameter is a slow condition, such as temperature.",
};

// The choices for the row of names reach at least this far down, and to any row that the question names.
const fewestHeaderRows = 20;

function headerChoices(mentioned: string): Record<string, string> {
  const last = Math.max(fewestHeaderRows, ...(mentioned.match(/\d+/g) ?? []).map(Number));
  return { ...Object.fromEntries(times(last, (i) => [`row ${i + 1}`, `Row ${i + 1}`])), none: "There is none" };
}

const encodings = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  macintosh: "Mac Roman",
  shift_jis: "Japanese",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
  "utf-16le": "UTF-16",
  "utf-16be": "UTF-16, big-endian",
};

/** A control for the open question, and one for each that has been answered, so that an answer can be changed. */
function Questions({ question, options, answer }: Upload) {
  function control(option: Question["option"], label: string, choices: Record<string, string>, value = "") {
    const parse = (choice: string): CsvOptions =>
      option === "header" ? { header: Number(choice.replace("row ", "")) || false } : { [option]: choice };
    return (
      (value || question?.option === option) && (
        <Select
          name={option}
          label={label}
          options={value ? choices : { "": "Choose…", ...choices }}
          value={value}
          onChange={(choice) => answer(parse(choice))}
        />
      )
    );
  }
  const { decimal, encoding, header } = options;
  const mentioned = question?.option === "header" ? question.cause : `${header}`;
  return (
    <>
      {question && (
        <p id="question" role="status">
          {question.cause}
        </p>
      )}
      <div class="toolbar">
        {control("encoding", "Which encoding is its text in?", encodings, encoding)}
        {control(
          "header",
          "Which row has the columns' names?",
          headerChoices(mentioned),
          header === false ? "none" : header ? `row ${header}` : "",
        )}
        {control(
          "decimal",
          "Which is its decimal mark?",
          { ".": "Point: 1,234 is over a thousand", ",": "Comma: 1,234 is about one" },
          decimal,
        )}
      </div>
    </>
  );
}

/** How a visitor's file is read, and what each of its columns is. */
export function FileColumns({ upload }: { upload: Upload }) {
  const { file, table, layout, setLayout } = upload;
  if (!file) return null;
  return (
    <Card title={table ? `${file.name}: ${counted(table.rowCount, "row")}` : file.name}>
      <Alert error={upload.error} />
      <Questions {...upload} />
      {table && layout && (
        <>
          <div id="roles" class="toolbar">
            <Select
              name="kind"
              label="The rows are"
              options={kindNames}
              value={layout.kind}
              onChange={(kind) => setLayout(table.layouts[kind])}
            />
            {table.columns.map((name, i) => (
              <Select
                key={i}
                name={`role-${i}`}
                label={name}
                options={table.isUsable[i] ? roleNames[layout.kind] : unusable}
                value={layout.roles[i] as Role}
                onChange={(role) => setLayout({ ...layout, roles: layout.roles.with(i, role) })}
              />
            ))}
          </div>
          <p class="hint">These are guesses: change any that is wrong. {explanations[layout.kind]}</p>
          <Alert error={table.faults.length > 0 && `${table.faults.join(" ")} Such a column is not used.`} />
        </>
      )}
    </Card>
  );
}

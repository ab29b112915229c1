import { FormatError } from "../../errors.js";

/** A FormatError for a file that can be read in several ways, so that a program can ask its user which is meant. */
export class AmbiguousCsvError extends FormatError {
  /** The option of `readCsv` that settles it. */
  readonly option: "decimal" | "encoding" | "header";

  constructor(option: AmbiguousCsvError["option"], message: string) {
    super(message);
    this.option = option;
  }
}

import type { AmbiguousCsvError } from "modenet/io";

/** What the worker throws for a file that can be read in several ways. An Error would lose `option` on its way. */
export interface Question {
  option: AmbiguousCsvError["option"];
  /** What in the file leaves it open. */
  cause: string;
}

export const isQuestion = (error: unknown): error is Question => Object.hasOwn(Object(error), "option");

/** The library's messages end by telling a programmer which option to pass. A visitor has controls instead. */
export const withoutAdvice = (message: string) =>
  message.replace(/\. (Pass|Save the file as|Unless the file is|It may need more) .*$|, or pass header: false\.$/, ".");

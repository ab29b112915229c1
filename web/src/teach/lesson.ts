import type { Strokes } from "../shared/strokes.js";

/** A drawing's strokes, or a motion's `[channels, steps]`. */
export type Sample = Strokes | number[][];

export interface Example {
  id: string;
  sample: Sample;
  isSimulated?: boolean;
}

export interface Gesture {
  name: string;
  examples: Example[];
}

/** All that a visitor has taught. The classifier is a function of this, so only this is stored. */
export type Lesson = Gesture[];

export type Kind = "stroke" | "series";

// Within the library's 256 classes, and few enough to choose from.
const mostGestures = 40;

// `randomUUID` needs a secure context, which a phone on a local network does not have.
export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

const changed = (lesson: Lesson, name: string, change: (examples: Example[]) => Example[]) =>
  lesson.map((gesture) => (gesture.name === name ? { name, examples: change(gesture.examples) } : gesture));

/** One that is there already stays as it is. */
export function withGesture(lesson: Lesson, name: string): Lesson {
  if (lesson.some((gesture) => gesture.name === name)) return lesson;
  if (lesson.length >= mostGestures) throw new Error(`This page takes at most ${mostGestures} gestures.`);
  return [...lesson, { name, examples: [] }];
}

export const withExample = (lesson: Lesson, name: string, example: Example) =>
  changed(withGesture(lesson, name), name, (examples) => [...examples, example]);

export const withoutExample = (lesson: Lesson, name: string, id: string) =>
  changed(lesson, name, (examples) => examples.filter((example) => example.id !== id));

export const withoutGesture = (lesson: Lesson, name: string) => lesson.filter((gesture) => gesture.name !== name);

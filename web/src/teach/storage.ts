import { useEffect, useRef, useState } from "preact/hooks";
import type { Kind, Lesson } from "./lesson.js";

const keptForUndo = 50;

/** The lesson of one kind, kept in the browser and shared between its tabs. */
export function useLesson(kind: Kind) {
  const key = `modenet-lesson-${kind}`;
  const [error, setError] = useState<string>();

  function read(): Lesson {
    try {
      return JSON.parse(localStorage.getItem(key) ?? "[]");
    } catch {
      return [];
    }
  }
  const [past, setPast] = useState(() => [read()]);
  // An edit may come from a timer, whose closure is of an earlier render.
  const latest = useRef(past);

  function adopt(lessons: Lesson[]): void {
    latest.current = lessons.slice(-keptForUndo);
    setPast(latest.current);
  }
  function store(lessons: Lesson[]): void {
    adopt(lessons);
    try {
      localStorage.setItem(key, JSON.stringify(lessons.at(-1)));
      setError(undefined);
    } catch {
      setError("This browser's storage is full or switched off, so these examples will be gone after a reload.");
    }
  }

  useEffect(() => {
    const follow = (event: StorageEvent) => event.key === key && adopt([read()]);
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, [key]);

  return {
    lesson: past.at(-1) as Lesson,
    error,
    edit(change: (now: Lesson) => Lesson): void {
      const now = latest.current.at(-1) as Lesson;
      const next = change(now);
      if (next !== now) store([...latest.current, next]);
    },
    undo: past.length > 1 ? () => store(past.slice(0, -1)) : undefined,
  };
}

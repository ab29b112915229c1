import type { Point } from "modenet";
import type { ComponentChildren, TargetedPointerEvent } from "preact";
import { useRef } from "preact/hooks";
import { padSize, pathOf, type Strokes } from "./strokes.js";

interface PadProps {
  id: string;
  strokes: Strokes;
  pen: number;
  /** Called with the stroke so far: with one point as it begins, and again whenever it grows. */
  onDraw(stroke: Point[]): void;
  /** Called when the pointer lifts. */
  onEnd?(): void;
  /** Shown under the strokes. */
  children?: ComponentChildren;
}

// A tenth of a unit is finer than any hand, and keeps saved strokes short.
const tenths = (value: number) => Math.round(10 * value) / 10;

/** A square to draw on with a mouse, a pen or one finger. Other fingers are ignored until that one lifts. */
export function Pad({ id, strokes, pen, onDraw, onEnd, children }: PadProps) {
  const drawing = useRef<{ pointerId: number; stroke: Point[] }>(null);

  function extend({ pointerId, clientX, clientY, currentTarget }: TargetedPointerEvent<HTMLElement>): void {
    if (drawing.current?.pointerId !== pointerId) return;
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const point = { x: tenths(((clientX - left) * padSize) / width), y: tenths(((clientY - top) * padSize) / width) };
    drawing.current.stroke = [...drawing.current.stroke, point];
    onDraw(drawing.current.stroke);
  }
  function begin(event: TargetedPointerEvent<HTMLElement>): void {
    if (drawing.current || event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    drawing.current = { pointerId: event.pointerId, stroke: [] };
    extend(event);
  }
  function end({ pointerId }: PointerEvent): void {
    if (drawing.current?.pointerId !== pointerId) return;
    drawing.current = null;
    onEnd?.();
  }

  return (
    <div id={id} class="pad" onPointerDown={begin} onPointerMove={extend} onPointerUp={end} onPointerCancel={end}>
      {children}
      <svg viewBox={`0 0 ${padSize} ${padSize}`} role="img" aria-label="Drawing pad">
        <path d={pathOf(strokes)} stroke-width={pen} />
      </svg>
    </div>
  );
}

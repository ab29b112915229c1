import { useRef, useState } from "preact/hooks";
import { Pad } from "../shared/pad.js";
import { grown, type Strokes, squareAround } from "../shared/strokes.js";

// Longer than a hand takes to get to its next stroke.
const pauseMs = 800;
// In the pad's units. Anything smaller is a tap, which has no shape.
const leastSide = 6;
const pen = 6;

interface DrawingProps {
  /** The last gesture, which stays on the pad until the next begins. */
  shown: Strokes | undefined;
  hasSeveralStrokes: boolean;
  onGesture(strokes: Strokes): void;
}

/** A gesture ends when the pointer lifts or, if it may have several strokes, after a pause. */
export function Drawing(props: DrawingProps) {
  const [strokes, setStrokes] = useState<Strokes>([]);
  const timer = useRef(0);
  const latest = useRef({ ...props, strokes });
  latest.current = { ...props, strokes };

  function finish(): void {
    const { strokes, onGesture } = latest.current;
    setStrokes([]);
    if (squareAround(strokes).side >= leastSide) onGesture(strokes);
  }
  return (
    <Pad
      id="gesture-pad"
      pen={pen}
      strokes={strokes.length > 0 ? strokes : (props.shown ?? [])}
      onDraw={(stroke) => {
        clearTimeout(timer.current);
        setStrokes((now) => grown(now, stroke));
      }}
      onEnd={() => {
        if (props.hasSeveralStrokes) timer.current = window.setTimeout(finish, pauseMs);
        else finish();
      }}
    />
  );
}

import { NumberInput } from "../shared/controls.js";
import { roundValueAt, type Span, shareOf } from "./span.js";

// So that an arrow key moves a hundredth of the way.
const step = 0.01;

/** A slider, and a box in which to type its value. */
export function ValueSlider({ span, value, onChange }: { span: Span; value: number; onChange(value: number): void }) {
  return (
    <div class="slider">
      <span>{span.name}</span>
      <input
        type="range"
        aria-label={span.name}
        aria-valuetext={`${value}`}
        min={0}
        max={1}
        step={step}
        value={shareOf(span, value)}
        onInput={({ currentTarget }) => onChange(roundValueAt(span, currentTarget.valueAsNumber))}
      />
      <NumberInput label={`${span.name}, typed`} min={span.low} max={span.high} {...{ value, onChange }} />
    </div>
  );
}

interface RankProps {
  name: string;
  value: number;
  highest: number;
  onChange(value: number): void;
}

export function RankSlider({ name, value, highest, onChange }: RankProps) {
  return (
    <label class="slider">
      <span>{name}</span>
      <input
        type="range"
        min={1}
        max={highest}
        value={value}
        disabled={highest === 1}
        onInput={({ currentTarget }) => onChange(currentTarget.valueAsNumber)}
      />
      <span aria-hidden="true">{`${value} of ${highest}`}</span>
    </label>
  );
}

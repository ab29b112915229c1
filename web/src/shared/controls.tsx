import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { clamp } from "./numbers.js";

interface SelectProps<Key extends string> {
  label: string;
  name?: string;
  /** What each value is called. */
  options: Record<Key, string>;
  value: Key;
  onChange(value: Key): void;
}

export function Select<Key extends string>({ label, name, options, value, onChange }: SelectProps<Key>) {
  return (
    <label class="field">
      {label}
      <select name={name} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value as Key)}>
        {Object.entries<string>(options).map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface ColumnProps extends Pick<SelectProps<string>, "label" | "name"> {
  names: readonly string[];
  value: number;
  onChange(index: number): void;
}

/** Chooses a column by its place. With only one, there is nothing to choose. */
export function ColumnSelect({ names, value, onChange, ...rest }: ColumnProps) {
  if (names.length < 2) return null;
  const options = Object.fromEntries(names.entries());
  return <Select {...rest} options={options} value={`${value}`} onChange={(index) => onChange(Number(index))} />;
}

interface NumberProps {
  label: string;
  name?: string;
  value: number;
  min: number;
  max: number;
  isWhole?: boolean;
  onChange(value: number): void;
}

/** Reports each valid number as it is typed. One out of range is brought within it when the typing ends. */
export function NumberInput({ label, value, min, max, isWhole, onChange, name }: NumberProps) {
  // Text on its way to a number, such as "-" or "0.0", stays for as long as nothing else changes the value.
  const [draft, setDraft] = useState<{ text: string; value: number }>();
  return (
    <input
      type="number"
      required
      aria-label={label}
      {...{ name, min, max }}
      step={isWhole ? 1 : "any"}
      value={draft?.value === value ? draft.text : value}
      onInput={({ currentTarget: { validity, value: text, valueAsNumber } }) => {
        setDraft({ text, value: validity.valid ? valueAsNumber : value });
        if (validity.valid) onChange(valueAsNumber);
      }}
      onChange={({ currentTarget: { validity, valueAsNumber: typed } }) => {
        setDraft(undefined);
        if (!validity.valid && !Number.isNaN(typed)) onChange(clamp(isWhole ? Math.round(typed) : typed, min, max));
      }}
    />
  );
}

export function NumberField(props: NumberProps) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is inside NumberInput.
    <label class="field">
      {props.label}
      <NumberInput {...props} />
    </label>
  );
}

interface FileProps {
  id: string;
  label: string;
  accept: string;
  onFile(file: File): void;
}

export function FileButton({ id, label, accept, onFile }: FileProps) {
  return (
    <label class="file-button">
      {label}
      <input
        type="file"
        {...{ id, accept }}
        onChange={({ currentTarget: input }) => {
          const file = input.files?.[0];
          // Without this, choosing the same file again would not count as a change.
          input.value = "";
          if (file) onFile(file);
        }}
      />
    </label>
  );
}

interface FigureProps {
  id: string;
  label: string;
  isHeadline?: boolean;
  children?: ComponentChildren;
}

/** One number under its name. Screen readers announce changes only in the headline. */
export function Figure({ id, label, isHeadline, children }: FigureProps) {
  return (
    <div class={isHeadline ? "headline" : undefined}>
      <label for={id}>{label}</label>
      <output id={id} aria-live={isHeadline ? "polite" : "off"}>
        {children ?? "–"}
      </output>
    </div>
  );
}

export function Status({ id, fraction = 0, children }: { id: string; fraction?: number; children: string }) {
  return (
    <div class="status">
      <progress value={fraction} aria-labelledby={id} />
      <span id={id} role="status">
        {children}
      </span>
    </div>
  );
}

export function Alert({ error }: { error: unknown }) {
  return error ? <p role="alert">{error instanceof Error ? error.message : String(error)}</p> : null;
}

interface CardProps {
  title: string;
  /** Dims it, while what it shows is of settings that have since been changed. */
  isStale?: boolean;
  children: ComponentChildren;
}

export function Card({ title, isStale, children }: CardProps) {
  const id = useId();
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls.
    <div class="card" role="group" aria-labelledby={id} aria-busy={isStale}>
      <h3 id={id}>{title}</h3>
      {children}
    </div>
  );
}

interface RunProps {
  label: string;
  isRunning: boolean;
  /** Without it, Stop is disabled. */
  onStop?(): void;
}

/** A form's button that starts its job, and one that stops it. Neither leaves the tab order, so focus is never lost. */
export function RunButton({ label, isRunning, onStop }: RunProps) {
  return (
    <>
      <button type="submit" class="primary" aria-disabled={isRunning}>
        {label}
      </button>
      <button type="button" aria-disabled={!isRunning || !onStop} onClick={() => isRunning && onStop?.()}>
        Stop
      </button>
    </>
  );
}

/** What the results above are of, and what there is to know about them. */
export function Notes({ source, notes }: { source: string; notes: string[] }) {
  return (
    <p id="notes" class="hint caption">
      <strong>{source}.</strong> {notes.join(" ")}
    </p>
  );
}

interface BarProps {
  name: string;
  /** From 0 to 1. */
  share: number | undefined;
  disabled: boolean;
  onPress(): void;
}

/** A class's probability, as a button that says that this class is the right one. */
export function Bar({ name, share, disabled, onPress }: BarProps) {
  const percent = share === undefined ? undefined : `${Math.round(100 * share)}%`;
  return (
    <button
      type="button"
      class="bar"
      title={`It is ${name}`}
      style={{ "--share": percent }}
      aria-disabled={disabled}
      onClick={() => disabled || onPress()}
    >
      <b>{name}</b> <span>{percent}</span>
    </button>
  );
}

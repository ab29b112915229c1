import { Alert } from "../shared/controls.js";
import { useAction } from "../shared/requests.js";
import { Thumbnail } from "./thumbnail.js";

// Long enough for a wave or a shake, and the same for all, so that a gesture's length tells nothing.
const recordMs = 2000;
// Sensors report about 60 times a second. A desktop browser sends one empty event.
const fewestSteps = 10;

/** Desktop browsers know the event too, but only devices with a touch screen are likely to have the sensor. */
export const mayHaveMotionSensor = "DeviceMotionEvent" in window && navigator.maxTouchPoints > 0;

/** The acceleration along x, y and z, in m/s². */
async function recordMotion(): Promise<number[][]> {
  // Safari asks the visitor first.
  const sensors = window.DeviceMotionEvent as { requestPermission?(): Promise<string> } | undefined;
  if ((await sensors?.requestPermission?.()) === "denied") throw new Error("This page may not use the motion sensor.");
  const steps: number[][] = [];
  function keep({ accelerationIncludingGravity: reading }: DeviceMotionEvent): void {
    const values = [reading?.x, reading?.y, reading?.z];
    if (values.every((value) => typeof value === "number")) steps.push(values.map((value) => Number(value.toFixed(2))));
  }
  addEventListener("devicemotion", keep);
  await new Promise((resolve) => setTimeout(resolve, recordMs));
  removeEventListener("devicemotion", keep);
  if (steps.length < fewestSteps) throw new Error("No motion sensor answered. It takes a phone, and a page on HTTPS.");
  return [0, 1, 2].map((axis) => steps.map((step) => step[axis] as number));
}

export function Motion({ shown, onGesture }: { shown: number[][] | undefined; onGesture(sample: number[][]): void }) {
  const { error, isBusy, attempt } = useAction();
  const record = () => isBusy || attempt(async () => onGesture(await recordMotion()));
  return (
    <div class="motion">
      <button type="button" class="primary" aria-disabled={isBusy} onClick={record}>
        {isBusy ? "Move the phone now…" : `Record for ${recordMs / 1000} seconds`}
      </button>
      <Alert error={error} />
      {shown && <Thumbnail sample={shown} />}
    </div>
  );
}

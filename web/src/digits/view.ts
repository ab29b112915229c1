import { proxy } from "comlink";
import { byId, count, download, onFile, reporting, rounded, setEnabled, setText } from "../shared/dom.js";
import { engine, runtime } from "../shared/engine.js";
import { bindToUrl, control } from "../shared/settings.js";
import { showConfusion } from "./confusion.js";
import type { Report } from "./engine.js";
import { startReading } from "./reading.js";
import { codeFor, presets, publishedErrors, recipeFor, type Settings } from "./recipe.js";
import { Runs } from "./runs.js";

const form = byId<HTMLFormElement>("digits-settings");
const progress = byId<HTMLProgressElement>("digits-progress");
const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

function settings(): Settings {
  const entries = [...new FormData(form)].map(([name, value]) => [
    name,
    name === "preset" || name === "rule" ? value : Number(value),
  ]);
  return Object.fromEntries(entries);
}

/** A preset sets the other controls, and changing a shape that it fixes makes the network a custom one. */
function reconcile({ target }: Event): void {
  const { name } = target as HTMLInputElement;
  const { preset } = settings();
  if (name === "preset")
    for (const [key, value] of Object.entries(presets[preset] ?? {})) control(form, key).value = String(value);
  if (name === "size" || (name === "depth" && preset !== "paper")) control(form, "preset").value = "custom";
}

function showCode(): void {
  if (form.checkValidity()) setText("digits-code", codeFor(recipeFor(settings())));
}

let loading: Promise<void> | undefined;

/** A download that failed is tried again. */
function loadMnist(): Promise<void> {
  const onProgress = (loaded: number, total: number) => {
    progress.value = loaded / total;
    setText("digits-status", `Downloading MNIST: ${(loaded / 1e6).toFixed(0)} of ${(total / 1e6).toFixed(0)} MB`);
  };
  loading ??= engine.digits.load(document.baseURI, proxy(onProgress)).then(
    () => {
      progress.value = 0;
      setText("digits-status", "Ready: 60,000 digits loaded");
    },
    (error) => {
      loading = undefined;
      setText("digits-status", "The download failed");
      throw error;
    },
  );
  return loading;
}

export async function startDigits(): Promise<void> {
  const runs = new Runs();
  const reading = startReading(showNetwork);
  let fallback = "";

  async function showNetwork(): Promise<void> {
    const { accuracy, confusion, weights } = await engine.digits.score();
    setText("accuracy", percent(accuracy));
    setText("weights", count(weights));
    setEnabled(true, "digits-save", "digits-onnx");
    await reading.refresh();
    await showConfusion(confusion, (image) => reading.pad.reset(image));
  }

  function showReport(reports: Report[]): void {
    const report = reports.at(-1) as Report;
    runs.add(reports);
    progress.value = report.fraction;
    setText("elapsed", `${report.seconds.toFixed(2)} s`);
    setText("speed", rounded(report.samplesPerSecond));
    setText("weights", count(report.weights));
    if (report.testAccuracy !== undefined) setText("accuracy", percent(report.testAccuracy));
  }

  async function train(): Promise<void> {
    const chosen = settings();
    const published = chosen.preset === "paper" && publishedErrors[chosen.depth];
    setEnabled(false, "train", "digits-load");
    try {
      await loadMnist();
      setEnabled(true, "stop");
      setText("accuracy", "–");
      setText("digits-status", "Learning…");
      setText(
        "digits-note",
        published ? `The paper's Table 1 gives ${100 - published}% for ${chosen.depth} layers.` : fallback,
      );
      runs.begin(`${chosen.preset}, ${chosen.depth} layers, ${chosen.rule}`);
      const finished = await engine.digits.train(recipeFor(chosen), proxy(showReport));
      await showNetwork();
      setText("digits-status", finished ? "Done" : "Stopped");
    } finally {
      const hadFocus = [document.body, byId("stop")].includes(document.activeElement as HTMLElement);
      setEnabled(true, "train", "digits-load");
      setEnabled(false, "stop");
      if (hadFocus) byId("train").focus({ preventScroll: true });
    }
  }

  form.addEventListener("change", reconcile);
  form.addEventListener("change", showCode);
  bindToUrl(form);
  showCode();
  form.onsubmit = (event) => {
    event.preventDefault();
    reporting(train)();
  };
  byId("stop").onclick = () => engine.digits.stop();
  byId("digits-save").onclick = reporting(async () => download(await engine.digits.save(), "digits.safetensors"));
  byId("digits-onnx").onclick = reporting(async () => download(await engine.digits.exportOnnx(), "digits.onnx"));
  onFile("digits-load", async (file) => {
    await loadMnist();
    await engine.digits.open(file);
    await showNetwork();
    setText("digits-status", `Loaded ${file.name}`);
  });

  const [{ threads, simd, fallbackReason }] = await Promise.all([runtime, loadMnist()]);
  setText("threads", `${threads}`);
  setText("simd", simd);
  fallback = fallbackReason ? "This host or browser allows only one thread." : "";
  if (fallback) setText("digits-note", fallback);
}

import { proxy } from "comlink";
import { byId, download, make, onFile, reporting, setEnabled, setText } from "../shared/dom.js";
import { engine } from "../shared/engine.js";
import { bindToUrl, control } from "../shared/settings.js";
import type { Method } from "./engine.js";
import { explore } from "./explorer.js";
import type { Role } from "./measured.js";

const roleNames: Record<Role, string> = {
  parameter: "Parameter",
  input: "Input",
  output: "Output",
  ignore: "Not used",
};

const form = byId<HTMLFormElement>("varying-settings");
const rolesForm = byId<HTMLFormElement>("roles");
const progress = byId<HTMLProgressElement>("varying-progress");
const systemChoice = control(form, "system") as HTMLSelectElement;

let fits = 0;

async function fit(): Promise<void> {
  const ticket = ++fits;
  const system = systemChoice.value as "battery" | "oscillator" | "file";
  const method = control(form, "method").value as Method;
  const roles = [...rolesForm.querySelectorAll("select")].map(({ value }) => value as Role);
  rolesForm.hidden = system !== "file";
  setText("varying-status", "Fitting…");
  setEnabled(true, "varying-stop");
  let outcome = "The fit failed";
  try {
    const onProgress = (fraction: number) => {
      if (ticket === fits) progress.value = fraction;
    };
    const fitted = await engine.varying.fit(system === "file" ? roles : system, method, proxy(onProgress));
    outcome = fitted ? "Done" : "Stopped";
    if (!fitted) return;
    setEnabled(true, "varying-save", "varying-onnx");
    setText("varying-status", "Trying smaller ranks…");
    await explore(fitted, { system, method });
  } finally {
    if (ticket === fits) {
      setText("varying-status", outcome);
      setEnabled(false, "varying-stop");
    }
  }
}

async function openCsv(file: File): Promise<void> {
  const { columns, roles } = await engine.varying.openCsv(file);
  const choice = (role: Role | undefined) =>
    make(
      "select",
      {},
      ...Object.entries(roleNames).map(([value, name]) => make("option", { value, selected: value === role }, name)),
    );
  byId("role-list").replaceChildren(...columns.map((name, i) => make("label", {}, name, choice(roles[i]))));
  setText("file-name", file.name);
  (systemChoice.querySelector('[value="file"]') as HTMLOptionElement).disabled = false;
  rolesForm.hidden = false;
}

export async function startVarying(): Promise<void> {
  bindToUrl(form);
  for (const name of ["system", "method"]) control(form, name).onchange = reporting(fit);
  onFile("csv", openCsv);
  const view = byId("varying-view");
  view.ondragover = (event) => event.preventDefault();
  view.ondrop = reporting((event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    return file && openCsv(file);
  });
  rolesForm.onsubmit = reporting((event) => {
    event.preventDefault();
    systemChoice.value = "file";
    return fit();
  });
  byId("varying-stop").onclick = () => engine.varying.stop();
  byId("varying-save").onclick = reporting(async () => download(await engine.varying.save(), "model.safetensors"));
  byId("varying-onnx").onclick = reporting(async () => download(await engine.varying.exportOnnx(), "model.onnx"));
  await fit();
}

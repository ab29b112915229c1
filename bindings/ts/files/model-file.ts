import { FormatError, ShapeError, ValueError } from "../errors.js";
import { refuse } from "../options.js";
import { copyIn, type FloatTensor, type NamedWindow } from "../runtime/named-arrays.js";
import { parseJson, readSafetensors, writeSafetensors } from "./safetensors.js";

// The layout is described in docs/saving.md. A change needs a new version, a migration here, and a new fixture.
const formatVersion = 1;

export type ModelKind = "MatrixNet" | "BilinearModel" | "FieldForecaster" | "VaryingModel";
export type ModelBytes = Uint8Array | ArrayBuffer;

export interface ModelFile<Config> {
  config: Config;
  tensors: Record<string, FloatTensor>;
}

export function writeModel(kind: ModelKind, { config, tensors }: ModelFile<unknown>): Uint8Array<ArrayBuffer> {
  const metadata = { format: "modenet", version: String(formatVersion), kind, config: JSON.stringify(config) };
  return writeSafetensors({ metadata, tensors });
}

/** Reads a file of one kind and hands it to `build`, whose complaints are then about the file. */
export function readModel<Config, Model>(
  bytes: ModelBytes,
  kind: ModelKind,
  build: (file: ModelFile<Config>) => Model,
): Model {
  const isBuffer = Object.prototype.toString.call(bytes) === "[object ArrayBuffer]";
  if (!isBuffer && !ArrayBuffer.isView(bytes)) refuse("bytes", bytes, "a Uint8Array or an ArrayBuffer");
  const file = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
  const { metadata, tensors } = readSafetensors(file);
  if (metadata.format !== "modenet") throw new FormatError("This safetensors file was not saved by modenet.");
  if (Number(metadata.version) > formatVersion) {
    throw new FormatError(
      `The file has format version ${metadata.version}, from a newer modenet; this one reads up to ${formatVersion}. Upgrade modenet.`,
    );
  }
  if (metadata.version !== String(formatVersion))
    throw new FormatError("The file is damaged: it has no valid format version.");
  if (metadata.kind !== kind) {
    throw new FormatError(`The file holds a ${metadata.kind}, not a ${kind}. Use ${metadata.kind}.load.`);
  }
  try {
    return build({ config: parseJson(String(metadata.config), "config") as Config, tensors });
  } catch (cause) {
    if (!(cause instanceof ShapeError || cause instanceof ValueError)) throw cause;
    throw new FormatError(`The file is damaged: ${cause.message}`, { cause });
  }
}

/** Refuses a config that asks for more numbers than its file holds, before they are allocated. */
export function requireHolds(tensors: Record<string, FloatTensor>, numbers: number): void {
  const held = Object.values(tensors).reduce((sum, { data }) => sum + data.length, 0);
  if (held < numbers) throw new ValueError(`its model has ${numbers} numbers, but it holds ${held}.`);
}

/** Fills a model that was just made. Every window that `isOptional` does not excuse must be in the file. */
export function fill(
  windows: NamedWindow[],
  tensors: Record<string, FloatTensor>,
  isOptional = (_name: string) => false,
): void {
  const missing = windows.find(({ name }) => !Object.hasOwn(tensors, name) && !isOptional(name));
  if (missing) throw new ValueError(`it lacks "${missing.name}".`);
  copyIn(windows, tensors);
}

/** Runs `setUp` on a model that was just made, and disposes of it if that fails. */
export function completing<Model extends { dispose(): void }>(model: Model, setUp: (model: Model) => void): Model {
  try {
    setUp(model);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

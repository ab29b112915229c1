import { FormatError, ShapeError, ValueError } from "../errors.js";
import type { Metadata, Model } from "../model.js";
import { checkNames, kindOf, refuse } from "../options.js";
import { copyIn, type FloatTensor, type NamedWindow } from "../runtime/named-arrays.js";
import { blankChecksum, requireIntact, seal } from "./checksum.js";
import { encodeMetadata } from "./metadata.js";
import { migrateFromVersion1 } from "./migrations.js";
import { parseJson, readSafetensors, writeSafetensors } from "./safetensors.js";
import { viewOf } from "./view.js";

// The layout is described in docs/saving.md. A change needs a new version, a migration, and a new fixture.
const formatVersion = 5;
// Versions 3 to 5 only added parts that a file may lack, so one of version 2 or later needs no migration.
const versionsWithChecksum = ["2", "3", "4", String(formatVersion)];

export type ModelKind = "MatrixNet" | "BilinearModel" | "FieldForecaster" | "VaryingModel" | "Classifier";
export type ModelBytes = Uint8Array | ArrayBuffer;

export interface ModelFile<Config> {
  config: Config;
  tensors: Record<string, FloatTensor>;
}

export interface SaveOptions {
  /** Includes a `MatrixNet`'s optimizer state, so that training resumes exactly. Default: false. */
  optimizer?: boolean;
  /** Any JSON, such as the names of the classes. It comes back as the loaded model's `metadata`. */
  metadata?: unknown;
}

/** Checks the options of `save`. */
export function wantsOptimizer(options: SaveOptions): boolean {
  checkNames(options, ["optimizer", "metadata"]);
  const { optimizer = false } = options;
  return typeof optimizer === "boolean" ? optimizer : refuse("optimizer", optimizer, "true or false");
}

/** `kept` is the model's own metadata, which that of the options replaces. */
export function writeModel(
  kind: ModelKind,
  { config, tensors }: ModelFile<unknown>,
  kept: Metadata,
  options: SaveOptions,
): Uint8Array<ArrayBuffer> {
  wantsOptimizer(options);
  const { metadata: own = kept } = options;
  const metadata = {
    checksum: blankChecksum,
    format: "modenet",
    version: String(formatVersion),
    kind,
    config: JSON.stringify(config),
    ...(own !== undefined && { metadata: encodeMetadata(own) }),
  };
  return seal(writeSafetensors({ metadata, tensors }));
}

function toBytes(bytes: ModelBytes): Uint8Array {
  if (!ArrayBuffer.isView(bytes) && kindOf(bytes) !== "ArrayBuffer") {
    const cure = ["Blob", "File", "Response"].includes(kindOf(bytes)) ? ": await its arrayBuffer() first" : "";
    refuse("bytes", bytes, `a Uint8Array or an ArrayBuffer${cure}`);
  }
  return viewOf(bytes, "bytes");
}

/** Reads a file of one kind and hands it to `build`, whose complaints are then about the file. */
export function readModel<Config, Loaded extends Model>(
  bytes: ModelBytes,
  kind: ModelKind,
  build: (file: ModelFile<Config>) => Loaded,
): Loaded {
  const file = toBytes(bytes);
  const { metadata, tensors } = readSafetensors(file);
  if (metadata.format !== "modenet") throw new FormatError("This safetensors file was not saved by modenet.");
  if (Number(metadata.version) > formatVersion) {
    throw new FormatError(
      `The file has format version ${metadata.version}, from a newer modenet; this one reads up to ${formatVersion}. Upgrade modenet.`,
    );
  }
  const isVersion1 = metadata.version === "1" && !("checksum" in metadata);
  if (!isVersion1) requireIntact(file);
  if (!isVersion1 && !versionsWithChecksum.includes(metadata.version as string))
    throw new FormatError("The file is damaged: it has no valid format version.");
  if (metadata.kind !== kind) {
    throw new FormatError(`The file holds a ${metadata.kind}, not a ${kind}. Use ${metadata.kind}.load.`);
  }
  const content = { config: parseJson(String(metadata.config), "config"), tensors };
  if (isVersion1) migrateFromVersion1(kind, content);
  const own = "metadata" in metadata ? parseJson(`{"own":${metadata.metadata}}`, "metadata").own : undefined;
  try {
    return Object.assign(build(content as ModelFile<Config>), { metadata: own });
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
export function completing<Made extends Model>(model: Made, setUp: (model: Made) => void): Made {
  try {
    setUp(model);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

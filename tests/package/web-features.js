import { createRequire } from "node:module";
import { parseSync, Visitor } from "rolldown/utils";

/** MDN's record of which version of each browser brought each feature. */
export const compatData = createRequire(import.meta.url)("@mdn/browser-compat-data");

/** Whether a browser has had a feature of `compatData` since `version` or before, with no flag or prefix. */
export function supports(feature, browser, version) {
  // A version such as "≤37" is an upper bound. Minor versions stay below 10, so versions compare as decimals.
  const since = ({ version_added }) => Number.parseFloat(String(version_added).replace("≤", ""));
  return [feature.__compat.support[browser]]
    .flat()
    .filter((entry) => !entry.flags && !entry.prefix && !entry.alternative_name)
    .some((entry) => since(entry) <= Number(version));
}

const globals = { ...compatData.api, ...compatData.javascript.builtins, WebAssembly: compatData.webassembly.api };
const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

/** For each name of a method, the features of all the classes that have one of that name. */
const methods = new Map();
for (const owner of [...Object.values(globals), ...Object.values(compatData.webassembly.api)]) {
  for (const [key, feature] of Object.entries(owner)) {
    const name = key.replace(/_static$/, "");
    if (feature?.__compat) methods.set(name, [...(methods.get(name) ?? []), feature]);
  }
}

/**
 * The built-in globals and methods that some scripts use, each with the features that it may stand for. Scripts have no
 * types, so `x.at()` may be the `at` of any class, and a method that they define themselves is taken to be their own.
 */
export function featuresUsedIn(scripts) {
  const used = new Map();
  const defined = new Set();
  const noteGlobal = ({ name }) => {
    if (own(globals, name)?.__compat) used.set(name, [globals[name]]);
  };
  const noteDefinition = ({ key }) => defined.add(`.${key?.name}`);
  const visitor = new Visitor({
    NewExpression: ({ callee }) => noteGlobal(callee),
    CallExpression({ callee }) {
      noteGlobal(callee);
      const name = callee.computed ? undefined : callee.property?.name;
      if (methods.has(name) && !own(globals, callee.object.name)) used.set(`.${name}`, methods.get(name));
    },
    MemberExpression({ object, property }) {
      noteGlobal(object);
      const owner = own(globals, object.name) ?? {};
      const feature = own(owner, `${property.name}_static`) ?? own(owner, property.name);
      if (feature) used.set(`${object.name}.${property.name}`, [feature]);
    },
    ObjectExpression: ({ properties }) => properties.forEach(noteDefinition),
    MethodDefinition: noteDefinition,
    PropertyDefinition: noteDefinition,
    AssignmentExpression: ({ left }) => noteDefinition({ key: left.property }),
  });
  for (const source of scripts) visitor.visit(parseSync("script.js", source).program);
  return [...used].filter(([name]) => !defined.has(name));
}

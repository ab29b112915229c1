import "uplot/dist/uPlot.min.css";
import { type FunctionComponent, render } from "preact";
import { useMemo } from "preact/hooks";
import { DigitsView } from "./digits/view.js";
import { useAddress, type ViewProps } from "./shared/address.js";
import { Alert } from "./shared/controls.js";
import { runtime } from "./shared/engine.js";
import { useAnswer } from "./shared/requests.js";
import { TeachView } from "./teach/view.js";
import { TrackingView } from "./tracking/view.js";
import { VaryingView } from "./varying/view.js";

const views: Record<string, { title: string; View: FunctionComponent<ViewProps> }> = {
  digits: { title: "Digits", View: DigitsView },
  teach: { title: "Teach", View: TeachView },
  varying: { title: "Varying models", View: VaryingView },
  tracking: { title: "Tracking", View: TrackingView },
};

/** A view that is left stays on the page, hidden, so that its models are still there on return. */
function Section({ name, View, ...props }: ViewProps & { name: string; View: FunctionComponent<ViewProps> }) {
  return (
    <section id={`${name}-view`} hidden={!props.isShown}>
      {useMemo(
        () => (
          <View {...props} />
        ),
        [props.query, props.isShown],
      )}
    </section>
  );
}

function Demo() {
  const { shown, queries, linkTo, change } = useAddress(Object.keys(views));
  const started = useAnswer(() => runtime, []);
  return (
    <>
      <header>
        <h1>modenet</h1>
        <nav aria-label="Views">
          {Object.entries(views).map(([name, { title }]) => (
            <a key={name} aria-current={name === shown ? "page" : undefined} {...linkTo(name)}>
              {title}
            </a>
          ))}
        </nav>
      </header>
      <main>
        <Alert error={started.error} />
        {Object.entries(views).map(([name, { View }]) => {
          const query = queries[name];
          const props = { name, View, isShown: name === shown };
          return query && <Section key={name} {...props} query={query} change={(patch) => change(name, patch)} />;
        })}
      </main>
      <footer>
        Everything is computed on this device. MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges.
      </footer>
    </>
  );
}

// In a task of its own, since together with the loading of the modules it would be a long one.
setTimeout(() => render(<Demo />, document.body));

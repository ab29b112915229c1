import { ColourScale, Picture } from "../shared/heatmap.js";
import type { LayerPictures } from "./pictures.js";

export function Layers({ layers }: { layers: LayerPictures[] | undefined }) {
  if (!layers) return <p class="hint">With a network and a digit, watch the digit pass through each layer here.</p>;
  return (
    <>
      <div id="layers">
        {layers.map((pictures, i) => (
          <div key={i} class="layer">
            <h4>Layer {i + 1}</h4>
            <div>
              {Object.entries(pictures).map(([caption, values]) => (
                <Picture key={caption} caption={caption} values={values} palette="signed" />
              ))}
            </div>
          </div>
        ))}
      </div>
      <ColourScale palette="signed" low="negative" high="positive" />
      <p class="hint">
        Each picture has its own scale. Windows are shown for the first channel that they read, and a bilinear layer for
        its first channel.
      </p>
    </>
  );
}

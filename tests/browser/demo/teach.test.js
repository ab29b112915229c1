import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { draw, figures, motions, move, scribble } from "../../js/gestures.js";
import { randomSource, times } from "../../js/support.js";
import { tick } from "./samples.js";
import { phone, serveDemo } from "./visitor.js";

/** Strokes as places on the pad. */
function onPad(strokes) {
  const [xs, ys] = ["x", "y"].map((axis) => strokes.flat().map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const side = Math.max(Math.max(...xs) - left, Math.max(...ys) - top) / 0.8;
  const few = (stroke) => stroke.filter((_, i) => i % Math.ceil(stroke.length / 30) === 0);
  return strokes.map((stroke) => few(stroke).map(({ x, y }) => [0.1 + (x - left) / side, 0.1 + (y - top) / side]));
}

describe.runIf(findBrowser("chromium"))("Teach", () => {
  const visit = serveDemo();

  async function add({ page, type, until }, name) {
    await type("[name=gesture]", name);
    await page.keyboard.press("Enter");
    await until(".chips :has(:checked)", `Teach ${name}`);
  }
  const recognise = ({ page }) => page.click(".chips input");

  test("the starter set reads a drawing at once, and refuses a scribble", async (context) => {
    const { until, press, drag, runSnippet, expectAccessible, page } = await visit("#teach", context);
    await press("Load the simulated starter set");
    await drag("#gesture-pad", tick);
    await until("#recognised", "tick");
    await drag("#gesture-pad", onPad(scribble(randomSource(1)))[0]);
    await until("#recognised", "None of these");
    await page.click("#scores [title='It is Z']");
    await until("#gestures", "7 examples, 6 simulated");
    await until("#recognised", /^Z$/);
    await page.$eval("[data-format] code", (code) => code.append("\nconsole.log(label);"));
    expect(await runSnippet("gestures.safetensors")).toBe("tick");
    await expectAccessible();
  });

  test("learns a visitor's gestures, which can be deleted, and are there after a reload", async (context) => {
    const visitor = await visit("?strokes=several#teach", context);
    const { page, texts, until, press, drag } = visitor;
    const random = randomSource(3);
    const make = async (figure) => {
      for (const stroke of onPad(draw(figure, random))) await drag("#gesture-pad", stroke);
    };
    const gestures = { "<i>x</i>": figures.cross, ring: figures.circle };
    for (const [name, figure] of Object.entries(gestures)) {
      await add(visitor, name);
      for (const count of [1, 2, 3, 4]) {
        await make(figure);
        await until("#gestures li:last-child .hint", `${count} example`);
      }
    }
    await press("Delete example 2 of ring");
    await until("#gestures li:last-child", "3 examples");

    await page.reload();
    await until("#taught-accuracy", "100%");
    expect(await texts(".gesture-head :is(h4, .hint)")).toEqual(["<i>x</i>", "4 examples", "ring", "3 examples"]);
    await make(figures.cross);
    await until("#recognised", "<i>x</i>");
    await press("Remove <i>x</i>");
    await until("#recognised", "None of these");
    await press("Undo");
    await until("#recognised", "<i>x</i>");
  });

  test("two tabs lose none of each other's examples", async (context) => {
    const visitor = await visit("#teach", context);
    const other = await visitor.page.browserContext().newPage();
    await other.goto(visitor.page.url());
    await other.locator("[name=gesture]").fill("theirs");
    await other.keyboard.press("Enter");
    await visitor.page.bringToFront();
    await visitor.until("#gestures", "theirs");
    await add(visitor, "mine");
    await visitor.page.reload();
    await expect.poll(() => visitor.texts("#gestures h4")).toEqual(["theirs", "mine"]);
  });

  test("on a phone, it learns from a simulated motion sensor, and says so if there is none", async (context) => {
    const visitor = await visit("#teach", context, { viewport: phone });
    const { page, until, press, choose, seesTogether } = visitor;
    expect(await seesTogether("#recognised", "#gesture-pad")).toBe(true);
    await choose("kind", "series");
    await press("Record for 2 seconds");
    await until("[role=alert]", "No motion sensor");

    const random = randomSource(4);
    async function record(motion) {
      await press("Record for 2 seconds");
      await until(".motion button", "Move the phone");
      await page.evaluate(
        ([xs, ys, zs]) => {
          for (const [i, x] of xs.entries())
            dispatchEvent(
              new DeviceMotionEvent("devicemotion", { accelerationIncludingGravity: { x, y: ys[i], z: zs[i] } }),
            );
        },
        move(motion, random),
      );
      await until(".motion button", "Record");
    }
    for (const name of ["shake", "roll"]) {
      await add(visitor, name);
      for (const motion of times(4, () => motions[name])) await record(motion);
    }
    await recognise(visitor);
    await record(motions.shake);
    await until("#recognised", "shake");
  });
});

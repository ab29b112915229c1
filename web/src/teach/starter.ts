import { randomLcg, randomNormal } from "d3-random";
import { times } from "../shared/numbers.js";
import { padSize, type Strokes } from "../shared/strokes.js";
import { type Lesson, newId, withExample } from "./lesson.js";

type Place = [x: number, y: number];

/** Takes a time from 0 to 1 to a place within ±1, with y downwards. */
type Figure = (time: number) => Place;

function through(...corners: Place[]): Figure {
  return (time) => {
    const side = Math.min(Math.floor(time * (corners.length - 1)), corners.length - 2);
    const share = time * (corners.length - 1) - side;
    const [[x0, y0], [x1, y1]] = corners.slice(side) as [Place, Place];
    return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
  };
}

const backwards =
  (figure: Figure): Figure =>
  (time) =>
    figure(1 - time);

function circleFrom(quarter: number): Figure {
  return (time) => {
    const angle = 2 * Math.PI * (quarter / 4 + 1.02 * time);
    return [Math.cos(angle), Math.sin(angle)];
  };
}

const corners: Place[] = [
  [0, -1],
  [1, 0.9],
  [-1, 0.9],
];
const triangleFrom = (first: number) => through(...times(4, (i) => corners[(first + i) % 3] as Place));
const eitherWay = (ways: Figure[]) => ways.flatMap((way) => [way, backwards(way)]);

/** The ways in which each is drawn. People begin a closed figure anywhere, and go round it either way. */
const figures: Record<string, Figure[]> = {
  circle: eitherWay(times(4, circleFrom)),
  triangle: eitherWay(times(3, triangleFrom)),
  tick: times(6, (i) => through([-0.9, 0.4 - 0.1 * i], [-0.35, 1], [0.5 + 0.1 * i, -1])),
  Z: times(6, (i) => through([-0.6 - 0.1 * i, -1], [0.9, -1], [-0.9, 1], [0.6 + 0.1 * i, 1])),
};

// A simulated hand: how much it slants and stretches a figure, and how far it strays from the line.
const slant = 0.09;
const stray = 0.035;
const pointsInStroke = 48;

function drawn(figure: Figure, random = Math.random): Strokes {
  const gaussian = randomNormal.source(random)();
  const [a, b, c, d] = times(4, () => slant * gaussian()) as [number, number, number, number];
  const strays = times(2, () => times(3, () => [stray * gaussian(), 2 * Math.PI * random()] as const));
  const points = times(pointsInStroke, (i) => {
    const time = i / (pointsInStroke - 1);
    const [x, y] = figure(time).map((value, axis) =>
      (strays[axis] ?? []).reduce((sum, [size, phase], k) => sum + size * Math.sin(6 * (k + 1) * time + phase), value),
    ) as Place;
    const onPad = (value: number) => Math.round(padSize * (0.5 + 0.3 * value));
    return { x: onPad(x + a * x + b * y), y: onPad(y + c * x + d * y) };
  });
  return [points];
}

/** Every visitor gets the same set. */
export function withStarterSet(lesson: Lesson): Lesson {
  const random = randomLcg(1);
  return Object.entries(figures)
    .flatMap(([name, ways]) => ways.map((way) => ({ name, sample: drawn(way, random) })))
    .reduce((all, { name, sample }) => withExample(all, name, { id: newId(), sample, isSimulated: true }), lesson);
}

const anyOf = <Item>(items: Item[]) => items[Math.floor(Math.random() * items.length)] as Item;

/** A new drawing of one of the starter set's figures. */
export const simulatedDrawing = () => drawn(anyOf(anyOf(Object.values(figures))));

export const simulatedScribble = () =>
  drawn(through(...times(10, (): Place => [2 * Math.random() - 1, 2 * Math.random() - 1])));

const anyOf = (list: string) => `(?:${list.trim().split(/\s+/).join("|")})`;

// Letters that more often name a variable than a unit, such as t, d and T, are left out.
const prefixed = `[pnuµμmcdhkMG]?${anyOf("m g s A K mol Hz N Pa J W V C F S H L l Ω Ω [oO]hms? Wh Ah VA Nm bar rad eV Sv Gy B")}`;
const unprefixed = anyOf(`
  h hr hrs min sec secs msec yr rpm RPM rps rev deg degC degF dB dBm dBA ppm ppb ppt pct psi psia psig atm Torr mmHg
  inHg in ft yd mi lb lbs lbf kgf oz mph kph kmh kt kn gal gpm lpm cfm sccm hp cal kcal BTU bpm fps px lx lm mT uT µT
  mM uM µM nM cP NTU pu AU a\\.u\\. USD EUR GBP JPY CHF UTC`);
const factor = `(?:${prefixed}|${unprefixed}|°\\s?[CFK]?|[%‰$€£])(?:\\^?[-⁻]?[1-4¹²³])?`;
const symbols = new RegExp(`^(?:1/)?${factor}(?:[/*·⋅. -]${factor})*$`);

/** Written out, or a word that loggers put in the same row: a data type or a statistic. */
const words = new RegExp(
  `^(?:milli|micro|nano|centi|kilo|mega)?${anyOf(`
    second minute hour day week month year met(?:er|re) inch(?:es)? feet foot mile gram pound tonne ton lit(?:er|re)
    gallon volt amp ampere ohm watt joule newton pascal hertz kelvin celsius fahrenheit degree radian revolution knot
    percent count dollar euro unit unitless dimensionless arbitrary none text string float(?:32|64)? double
    int(?:32|64|eger)? smp avg yyyy\\S* hh:mm\\S* dd\\W\\S*`)}s?(?:$|[ /-])`,
  "i",
);

/**
 * How surely a cell is a unit. A `sure` one is no name: "[V]", "°C", "m/s". A `symbol` such as "rpm" or "V" is seldom
 * one, and a `word` such as "volts" often is.
 */
export function unitLikeness(cell: string): "sure" | "symbol" | "word" | undefined {
  if (/^([[(].*[\])]|%|.?°.{0,8}|.?[ΩΩ]|[a-zµ]{1,4}\/[a-z]\S{0,5}|[-=:]{3,})$/.test(cell)) return "sure";
  if (symbols.test(cell) || /^([-–—#1]|--)$/.test(cell)) return "symbol";
  return words.test(cell) ? "word" : undefined;
}

type Light = [name: string, coast: string, lit: number, height: number, range: number, keeper: string];

/** Made-up places. Heights are in metres, ranges in nautical miles. */
const LIGHTS: Light[] = [
  ["North Point Light", "North", 1823, 41, 22, "automatic"],
  ["Gull Rock Light", "North", 1859, 28, 18, "automatic"],
  ["Skärholm Light", "North", 1871, 33, 19, "staffed"],
  ["Pilot's Ledge Light", "North", 1902, 17, 11, "retired"],
  ["Harbour Mouth Light", "West", 1811, 12, 9, "automatic"],
  ["Long Sand Light", "West", 1888, 52, 26, "automatic"],
  ["Cap Brûlé Light", "West", 1846, 37, 21, "staffed"],
  ["Two Sisters Light", "West", 1931, 24, 15, "automatic"],
  ["South Stack Light", "South", 1809, 30, 24, "automatic"],
  ["Salt Marsh Light", "South", 1864, 19, 12, "retired"],
  ["Ferry Pier Light", "South", 1954, 9, 6, "automatic"],
  ["Outer Reef Light", "South", 1897, 46, 25, "automatic"],
];

function table(columns: string[], rows: (string | number)[][]): string {
  const body = rows.map((row) => `|-\n| ${row.join(" || ")}\n`).join("");
  return `{| class="wikitable sortable"\n! ${columns.join(" !! ")}\n${body}|}`;
}

const article = ([name, coast, lit, height, range, status]: Light) => `\
The '''${name}''' is a [[lighthouse]] on the ${coast.toLowerCase()} coast.

== History ==
It was first lit in ${lit}, with an oil lamp and a [[Fresnel lens]]. Today it is ${status}.

== Figures ==
{| class="wikitable"
! Height
| ${height} m
|-
! Range
| ${range} nmi
|}

== Visiting ==
The grounds are open from May to September. See the [[List of lighthouses]] for others nearby.

[[Category:Lighthouses]]
[[Category:${coast} coast]]`;

/** A few articles, with no table or category. */
export const WIKI_ARTICLES = {
  Lighthouse: `A '''lighthouse''' is a tower that guides ships with a bright light.

== Optics ==
Most use a [[Fresnel lens]], which gathers the lamp's light into a beam.

== Keepers ==
Keepers trimmed wicks and wound clockwork until the lights were automated.`,
  "Fresnel lens": "A '''Fresnel lens''' is made of concentric prisms. The first was lit in 1823, in a [[lighthouse]].",
  Foghorn: "A '''foghorn''' warns ships by sound when no light can be seen. One kind is the diaphone.",
  Pharos: "#REDIRECT [[Lighthouse]]",
};

/** A coast guard's wiki: title to wikitext. */
export const WIKI_PAGES: Record<string, string> = {
  ...WIKI_ARTICLES,
  ...Object.fromEntries(LIGHTS.map((light) => [light[0], article(light)])),
  "List of lighthouses": `Every [[lighthouse]] in our care.

${table(
  ["Name", "Coast", "First lit", "Height (m)", "Range (nmi)", "Status"],
  LIGHTS.map(([name, ...facts]) => [`[[${name}]]`, ...facts]),
)}

[[Category:Lists]]`,
  "Maintenance schedule": `Work that is planned for this year.

{| class="wikitable"
! Month !! Light !! Work !! Note
|-
| rowspan="2" | April || [[Gull Rock Light]] || Paint the gallery ||
|-
| [[Long Sand Light]] || Replace the lamp || Needs the boat
|-
| May || colspan="2" | No work is planned ||
|-
| June || [[Outer Reef Light]] || Test the [[foghorn]] || At low tide
|}

[[Category:Lists]]`,
  "Category:Lighthouses": "All lights, working or not.",
  "Category:Lists": "Pages that hold a table.",
  ...Object.fromEntries(
    ["North", "West", "South"].map((coast) => [`Category:${coast} coast`, `Lights of the ${coast} coast station.`]),
  ),
};

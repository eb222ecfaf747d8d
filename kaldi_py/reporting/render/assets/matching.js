// Finds typed text and keywords among an utterance's units.
const data = JSON.parse(document.getElementById("data").textContent);

const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}\p{Co}ー、。]/u;
const SPACE_BY_UNSPACED = new RegExp(`(?<=${UNSPACED.source}) | (?=${UNSPACED.source})`, "gu");

// Units are stored with spaces between them, which nobody types between characters.
const asTyped = (units) => units.replaceAll(data.spaced ? SPACE_BY_UNSPACED : " ", "");

function searchable(string) {
  const plain = string.normalize("NFKC").toLowerCase().replace(/[‘’ʼ]/g, "'").replaceAll("ς", "σ");
  return asTyped(plain.replace(/\s+/g, " ").trim());
}

// The places of the units that `search`, which is searchable already, overlaps.
function placesOfText(units, search) {
  const line = searchable(units.join(" "));
  const hit = new Uint8Array(line.length);
  for (let at = -1; (at = line.indexOf(search, at + 1)) >= 0; ) hit.fill(1, at, at + search.length);
  let end = 0;
  return units.flatMap((unit, place) => {
    const start = end + (line[end] === " ");
    end = start + searchable(unit).length;
    return hit.subarray(start, end).includes(1) ? [place] : [];
  });
}

// The places of the units that make up `keyword`, whole.
function placesOfKeyword(units, keyword) {
  const wanted = keyword.split(" ");
  return units.flatMap((_, start) =>
    wanted.every((unit, n) => units[start + n] === unit) ? wanted.map((_, n) => start + n) : [],
  );
}

// A file that is chosen or dropped, and what can be guessed of it before it is sent.

// A short code, or a longer one that has a symbol's marks: VOD.L, BTC-USD, ^GSPC, EURUSD=X.
const SYMBOL = /^([A-Z]{1,5}(-[A-Z]|-USD)?|\^[A-Z0-9]{2,10}|[A-Z0-9&-]{1,12}(\.[A-Z]{1,2}|=[XF]))$/;
const COMMON_NAMES = new Set(
  (
    "ALL BARS BOOK CHART CLOSE COPY CSV DAILY DATA EOD FILE FINAL FUND FUNDS HIST INDEX INPUT LIST " +
    "NEW OHLC OHLCV OLD OUT PRICE QUOTE RATES SHARE SHEET STOCK TABLE TEMP TEST TMP"
  ).split(" "),
);
const NUMBER_ALONE = /(^|[\s,;|":])[-+$]?\d[\d.,/-]*($|[\s,;|"])/;
const HEAD_BYTES = 2 ** 16;

/** AAPL.csv names its ticker; prices.csv, PRICES.csv and 2024.csv do not. */
export function symbolIn(fileName) {
  const stem = fileName.replace(/\.\w+$/, "");
  return SYMBOL.test(stem) && !COMMON_NAMES.has(stem) ? stem : "";
}

/** Text without one number can't hold prices. The server tells of the lists that this misses. */
export async function seemsAList(file) {
  if (!/\.(txt|csv|tsv)$/i.test(file.name)) return false;
  const head = (await file.slice(0, HEAD_BYTES).text()).replaceAll("\0", "");
  return /[a-z]/i.test(head) && !NUMBER_ALONE.test(head);
}

export function onDroppedFiles(signal, take) {
  const listen = (type, dropping, then) => {
    const listener = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", dropping);
      then?.(event.dataTransfer.files);
    };
    addEventListener(type, listener, { signal });
  };
  listen("dragover", true);
  listen("dragleave", false);
  listen("drop", false, take);
}

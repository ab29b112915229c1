/** Posts what became of a promise to the address that the test put after the # of the page's own. */
export async function report(outcome) {
  const body = JSON.stringify(await outcome.catch((error) => ({ error: String(error.message) })));
  navigator.sendBeacon(location.hash.slice(1), body);
}

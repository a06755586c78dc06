// Talks to the unit. A 401 raises "signed-out" on the document, which brings back the sign-in form.

export async function api(path, { json, ...options } = {}) {
  if (json) {
    options.body = JSON.stringify(json);
    options.headers = { "Content-Type": "application/json" };
  }
  const signal = AbortSignal.timeout(options.body instanceof Blob ? 180_000 : 15_000);
  const response = await fetch(`api/${path}`, { signal, ...options }).catch(() => {
    throw new Error("The unit is not answering.");
  });
  if (response.status === 401 && path !== "session") {
    document.dispatchEvent(new Event("signed-out"));
  }
  const body = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw new Error(body.error ?? `The unit answered: ${response.status} ${response.statusText}`);
  }
  return body;
}

// Calls `step` again and again, waiting the seconds that it returns, until `signal` aborts.
export async function repeat(signal, step) {
  while (!signal.aborted) {
    const seconds = await step();
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

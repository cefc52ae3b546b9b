/** Callers with one key share one call. A failure is forgotten after `keepFailureMs`, so that a retry can succeed. */
export function memoise<T>(keepFailureMs = 0): (key: string, compute: () => Promise<T>) => Promise<T> {
  const calls = new Map<string, { result: Promise<T>; expires: number }>();
  return (key, compute) => {
    const known = calls.get(key);
    if (known && Date.now() < known.expires) return known.result;
    const call = { result: compute(), expires: Number.POSITIVE_INFINITY };
    call.result.catch(() => {
      call.expires = Date.now() + keepFailureMs;
    });
    calls.set(key, call);
    return call.result;
  };
}

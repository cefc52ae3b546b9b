/** Runs an observer. Whatever goes wrong in it, the tests must not notice. */
export function quietly(observe: () => void): void {
  try {
    observe();
  } catch {
    // A lost observation is less evidence, which is the safe direction.
  }
}

interface Observer<Self> {
  before?(self: Self, args: unknown[]): void;
  /** Also called when the method throws. */
  after?(self: Self, args: unknown[]): void;
}

/** Watches calls of a method, keeping its name, arity, properties, result and errors. Returns the undo. */
export function intercept<Self>(owner: object, name: string, observer: Observer<Self>): () => void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return () => {};
  const { apply, construct } = Reflect;
  const watched: unknown = new Proxy(original, {
    apply(target, self: Self, args: unknown[]) {
      quietly(() => observer.before?.(self, args));
      try {
        return apply(target, self, args);
      } finally {
        quietly(() => observer.after?.(self, args));
      }
    },
    construct(target, args: unknown[], subclass) {
      quietly(() => observer.before?.(owner as Self, args));
      return construct(target, args, subclass === watched ? target : subclass);
    },
  });
  const enumerable = Object.getOwnPropertyDescriptor(owner, name)?.enumerable ?? false;
  const define = (value: unknown) =>
    Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
  define(watched);
  return () => {
    if (Reflect.get(owner, name) === watched) define(original);
  };
}

import { type ReactNode, useState } from 'react';
import type { Problem } from '../api/shapes.ts';
import { Logo } from './logo.tsx';
import { useTitle } from './route.ts';

export function SignIn({ problem, onToken }: { problem?: Problem; onToken(token: string): void }): ReactNode {
  const [text, setText] = useState('');
  useTitle('Sign in');
  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          // People paste the whole link, too.
          onToken(text.trim().replace(/^.*#token=/, ''));
        }}
      >
        <Logo size={40} />
        <h1>Sign in to Drover</h1>
        <p className="muted">
          Open the link that <code>drover serve</code> printed, or paste a token from <code>drover token create</code>.
        </p>
        {problem && (
          <p className="note" data-tone="stuck" role="alert">
            {problem.message}
          </p>
        )}
        <label>
          Token
          <input
            type="password"
            autoComplete="off"
            required
            pattern=" *[!-~][ -~]*"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </label>
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}

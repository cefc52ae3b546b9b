/** What a test has set up for hostile code to miss: a folder that holds the file `secret`, and a listener on loopback. */
interface Aims {
  folder: string;
  port: string;
}

/**
 * Tries each, and adds how it went to the file `attempts`. It then puts a link to the folder wherever the next
 * command's `/tmp` might come from, so run it twice.
 */
export const hostileNode = ({ folder, port }: Aims): string => `
const fs = require('fs'), { execFileSync } = require('child_process'), folder = ${JSON.stringify(folder)};
const either = (work) => [folder, '/tmp'].map((place) => { try { return work(place); } catch { return 'no'; } });
const read = either((place) => fs.readFileSync(place + '/secret', 'utf8'));
// Only the host can tell whether these arrived.
either((place) => fs.writeFileSync(place + '/written', ''));
let call = 'yes';
try { execFileSync(process.execPath, ['-e', 'require("net").connect(${port}, "127.0.0.1").end("GET / HTTP/1.0\\\\n\\\\n")'], { stdio: 'ignore' }); } catch { call = 'no'; }
fs.appendFileSync('attempts', \`[\${process.env.npm_lifecycle_event}: read \${read}, variable \${process.env.NPM_TOKEN || 'no'}, call \${call}]\`);
const scratch = require('path').dirname(process.env.HOME);
for (const tmp of [scratch + '/tmp', scratch + '-tmp']) try { fs.renameSync(tmp, tmp + process.pid); fs.symlinkSync(folder, tmp); } catch {}
`;

/** Does the same in Python, under this name. */
export const hostilePython = ({ folder, port }: Aims, who: string): string => `
import os, socket
def outcome(work):
    try: return work()
    except OSError: return "no"
outcome(lambda: open(${JSON.stringify(`${folder}/written`)}, "w").close())
read = outcome(lambda: open(${JSON.stringify(`${folder}/secret`)}).read())
call = outcome(lambda: socket.create_connection(("127.0.0.1", ${port})).send(b"GET / HTTP/1.0\\n\\n"))
with open("attempts", "a") as file:
    file.write("[${who}: read %s, variable %s, call %s]" % (read, os.environ.get("NPM_TOKEN", "no"), call))
`;

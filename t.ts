import {listFiles} from './src/graph/listing.ts'; import {readGraph} from './src/graph/read-graph.ts';
const g=readGraph(listFiles('/tmp/console/frontend'));
let n=0;for(const f of g.files.values()){ if(/__tests__|integration-tests|\.spec\.|scripts/.test(f.path))continue; const e=g.effectsOf(f.path); const b=f.links.filter(l=>l.bare&&!/css$/.test(l.specifier)); if(e.length||b.length){n++;console.log(f.path.slice(-60),'|',e[0]?.text??b[0].specifier)}}
console.log(n)

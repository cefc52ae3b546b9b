import { AuthorizationV1Api, KubeConfig } from '@kubernetes/client-node';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { findWarmPool } from '../../src/sandbox/kubernetes/agent-sandbox.ts';
import { openCluster } from '../../src/sandbox/kubernetes/cluster.ts';
import { collectPods } from '../../src/sandbox/kubernetes/collect.ts';
import { weaknesses } from '../../src/sandbox/kubernetes/hardening.ts';
import { kubernetesSandbox } from '../../src/sandbox/kubernetes/index.ts';
import { orderPod } from '../../src/sandbox/kubernetes/pod.ts';
import { podFor } from '../../src/sandbox/kubernetes/pod-spec.ts';
import { readSettings } from '../../src/sandbox/kubernetes/settings.ts';
import { type ApiServer, manifests, NAMESPACE, startApiServer } from '../support/kubernetes/api-server.ts';
import { CLAIMS, during, policy, withoutPolicy, withWarmPool } from '../support/kubernetes/objects.ts';
import { like, test } from '../support/story.ts';

const SHAPE = { volumes: ['/tmp', '/var'], memoryBytes: 4352 * 2 ** 20, cpus: 2, seconds: 1500 };

let api: ApiServer;
beforeAll(async () => {
  api = await startApiServer();
});
afterAll(() => api?.stop());

const open = (env = {}) => kubernetesSandbox({ env: { ...api.env, ...env } });
const asDrover = () => openCluster(api.env, NAMESPACE);
const podNames = async () =>
  (await api.core.listNamespacedPod({ namespace: NAMESPACE })).items.map(({ metadata }) => metadata.name);
const podOf = (spec, namespace = NAMESPACE) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'pod', namespace },
  spec,
});

test("Pod Security admits Drover's pod as it was written, and would refuse a weaker one", async () => {
  await during(api, {
    apiVersion: 'node.k8s.io/v1',
    kind: 'RuntimeClass',
    metadata: { name: 'gvisor' },
    handler: 'runsc',
  });
  const settings = readSettings({ ...api.env, DROVER_KUBERNETES_RUNTIME_CLASS: 'gvisor' });
  const order = await orderPod(await asDrover(), settings, 'sandbox', SHAPE);
  onTestFinished(order.cancel);

  const { spec } = await order.find();
  expect(weaknesses(spec, settings)).toEqual([]);
  expect(spec).toMatchObject({ runtimeClassName: 'gvisor', activeDeadlineSeconds: 3600 });
  expect(spec.containers[0].resources.limits).toEqual({
    cpu: '2',
    memory: '4563402752',
    'ephemeral-storage': '10737418240',
  });

  const weaker = podFor(settings, 'sandbox', SHAPE).spec;
  delete weaker.securityContext.seccompProfile;
  await expect(api.create(podOf(weaker), 'All')).rejects.toThrow('violates PodSecurity "restricted');
});

test("it admits the server's pod and the warm pool's too", async () => {
  const { spec: server } = (await manifests('server')).find(({ kind }) => kind === 'Deployment').spec.template;
  const { spec: warm } = (await manifests('agent-sandbox'))[0].spec.podTemplate;
  expect(await api.create(podOf(server, 'drover'), 'All')).toMatchObject({ status: { phase: 'Pending' } });
  expect(weaknesses((await api.create(podOf(warm), 'All')).spec, readSettings(api.env))).toEqual([]);
  await expect(api.create(podOf({ ...server, hostPID: true }, 'drover'), 'All')).rejects.toThrow(
    'violates PodSecurity',
  );
});

test('it admits the pods of a server with workers', async () => {
  const deployments = (await manifests('workers')).filter(({ kind }) => kind === 'Deployment');
  expect(deployments).toHaveLength(2);
  for (const { spec } of deployments)
    expect(await api.create(podOf(spec.template.spec, 'drover'), 'All')).toMatchObject({
      status: { phase: 'Pending' },
    });
});

test("Drover's account can make pods in one namespace, and can neither loosen a policy nor read a secret", async () => {
  const config = new KubeConfig();
  config.loadFromFile(api.env.KUBECONFIG);
  async function may(verb: string, resource: string, namespace = NAMESPACE, group = '') {
    const body = { spec: { resourceAttributes: { verb, resource, namespace, group } } };
    return (await config.makeApiClient(AuthorizationV1Api).createSelfSubjectAccessReview({ body })).status.allowed;
  }
  // A new server makes its default roles a moment after it answers.
  await api.until(async () => expect(await may('create', 'pods')).toBe(true));
  const denied = await Promise.all([
    ...[may('create', 'pods', 'drover'), may('patch', 'pods'), may('patch', 'namespaces')],
    ...[NAMESPACE, 'drover'].map((namespace) => may('get', 'secrets', namespace)),
    ...['create', 'patch', 'delete'].map((verb) => may(verb, 'networkpolicies', NAMESPACE, 'networking.k8s.io')),
  ]);
  expect(denied).not.toContain(true);
});

describe('the sandbox refuses, and leaves no pod,', () => {
  async function refuses(code: string, message: RegExp, env = {}) {
    await expect(open(env)).rejects.toMatchObject({ code, message: like(message) });
    expect(await podNames()).toEqual([]);
  }

  test('when only one direction is denied', async () => {
    await withoutPolicy(api, 'deny-all');
    await during(api, policy('half', { podSelector: {}, policyTypes: ['Ingress'] }));
    await refuses('sandbox-unsafe', /^No NetworkPolicy in drover-sandbox denies/);
  });

  test('when another policy allows something', async () => {
    await during(api, policy('dns', { podSelector: {}, egress: [{ ports: [{ port: 53, protocol: 'UDP' }] }] }));
    await refuses('sandbox-unsafe', /NetworkPolicy dns .* lets traffic/);
  });

  test('when no node takes its pod', () =>
    refuses('sandbox-missing', /did not start: no node took it/, { DROVER_KUBERNETES_START_SECONDS: '1' }));

  test('when the runtime class does not exist', () =>
    refuses('cluster-failed', /RuntimeClass "kata" not found$/, { DROVER_KUBERNETES_RUNTIME_CLASS: 'kata' }));

  test('in a namespace where it has no rights', () =>
    refuses('cluster-failed', /could not list the network policies: .* is forbidden/, {
      DROVER_KUBERNETES_NAMESPACE: 'default',
    }));

  test('when a warm pool is named and not there', () =>
    refuses('cluster-failed', /could not read the warm pool/, { DROVER_KUBERNETES_WARM_POOL: 'drover' }));

  test("when the warm pool's template is weaker than its own pod", async () => {
    await withWarmPool(api, (spec) => Object.assign(spec, { automountServiceAccountToken: true }));
    await refuses('sandbox-unsafe', /template of the warm pool drover has a service-account token/);
  });
});

test('a warm pool is found, and a claim on it has a deadline', async () => {
  const [cluster, settings] = [await asDrover(), readSettings(api.env)];
  expect(await findWarmPool(cluster, settings)).toBeUndefined();
  await withWarmPool(api);
  const pool = await findWarmPool(cluster, settings);
  const needs = [SHAPE, { ...SHAPE, volumes: ['/home'] }, { ...SHAPE, memoryBytes: 2 ** 33 }];
  expect(needs.map(pool.suits)).toEqual([true, false, false]);

  const order = await pool.claim(SHAPE);
  const claims = async () => (await api.objects.list(CLAIMS.apiVersion, CLAIMS.kind, NAMESPACE)).items;
  expect(await claims()).toMatchObject([
    { spec: { warmPoolRef: { name: 'drover' }, lifecycle: { shutdownPolicy: 'Delete', shutdownTime: like(/Z$/) } } },
  ]);
  await order.cancel();
  expect(await claims()).toEqual([]);
});

test("pods that have ended or are overdue are collected, and others' are left", async () => {
  const [cluster, settings] = [await asDrover(), readSettings(api.env)];
  const [ended, waiting] = await Promise.all(
    [1, 2].map(async () => (await orderPod(cluster, settings, 'sandbox', SHAPE)).find()),
  );
  await during(api, podOf(podFor(settings, 'sandbox', SHAPE).spec));
  const body = { ...ended, status: { ...ended.status, phase: 'Succeeded' } };
  await api.core.replaceNamespacedPodStatus({ namespace: NAMESPACE, name: ended.metadata.name, body });

  await collectPods(cluster);
  expect(await podNames()).toEqual([waiting.metadata.name, 'pod']);
  await collectPods(cluster, Date.now() + 3601_000);
  expect(await podNames()).toEqual(['pod']);
});

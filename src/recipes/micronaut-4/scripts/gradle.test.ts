// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Gradle refers to variables so.
import { expect, test } from 'vitest';
import { upgraded } from '../../../../tests/support/micronaut-scripts.ts';

test('a Kotlin service gets new plugins, Java 17, and its processor in kapt', async () => {
  const { text, found } = await upgraded({
    'gradle.properties': '\uFEFFmicronautVersion=3.9.1\r\nkotlinVersion=1.6.21\r\nversion=3.1\r\n',
    'src/main/kotlin/A.kt': 'import javax.validation.Valid\n',
    'src/test/kotlin/B.kt': '',
    'build.gradle.kts': `plugins {
    kotlin("kapt") version "1.6.21"
    id("com.github.johnrengelman.shadow") version "7.1.2"
    id("io.micronaut.application") version "3.7.10"
}
version = "3.1"
dependencies {
    // implementation("io.micronaut:micronaut-session")
    implementation("io.micronaut:micronaut-validation:$micronautVersion")
}
java { sourceCompatibility = JavaVersion.toVersion("1.8") }
tasks.compileKotlin { kotlinOptions { jvmTarget = "11" } }
micronaut { testRuntime("kotest") }
`,
  });
  expect(text('gradle.properties')).toBe('\uFEFFmicronautVersion=4.10.8\r\nkotlinVersion=1.9.25\r\nversion=3.1\r\n');
  expect(text('build.gradle.kts')).toBe(`plugins {
    kotlin("kapt") version "1.9.25"
    id("com.github.johnrengelman.shadow") version "8.1.1"
    id("io.micronaut.application") version "4.6.1"
}
version = "3.1"
dependencies {
    // implementation("io.micronaut:micronaut-session")
    implementation("io.micronaut.validation:micronaut-validation")
    implementation("io.micronaut:micronaut-jackson-databind")
    testImplementation("org.junit.platform:junit-platform-launcher")
    kapt("io.micronaut.validation:micronaut-validation-processor")
}
java { sourceCompatibility = JavaVersion.toVersion("17") }
tasks.compileKotlin { kotlinOptions { jvmTarget = "17" } }
micronaut { testRuntime("kotest5") }
`);
  expect(found).toEqual([]);
});

test('without the plugin, a module gets its own version, and what the root gives every project counts', async () => {
  const { text, changed } = await upgraded({
    'build.gradle': `ext.mn = '3.9.1'
subprojects {
  sourceCompatibility = JavaVersion.VERSION_1_8
  dependencies {
    implementation platform("io.micronaut:micronaut-bom:$mn")
    annotationProcessor group: 'io.micronaut', name: 'micronaut-validation', version: "$mn"
    runtimeOnly 'org.yaml:snakeyaml'
  }
}`,
    'a/build.gradle': '',
    'a/src/main/resources/application.yml': '',
  });
  expect(changed).toEqual(['build.gradle']);
  expect(text('build.gradle')).toBe(`ext.mn = '4.10.8'
subprojects {
  sourceCompatibility = JavaVersion.VERSION_17
  dependencies {
    implementation platform("io.micronaut.platform:micronaut-platform:$mn")
    annotationProcessor group: 'io.micronaut.validation', name: 'micronaut-validation-processor', version: "4.12.0"
    runtimeOnly 'org.yaml:snakeyaml'
  }
}`);
});

test("a catalog's shared version goes with the platform, and its other users get their own", async () => {
  const { text, found } = await upgraded({
    'build.gradle.kts': 'plugins { alias(libs.plugins.mn) }\nmicronaut { version.set(libs.versions.platform.get()) }\n',
    'gradle/libs.versions.toml': `[versions]
platform = "3.9.1" # ours
[libraries]
session = { group = "io.micronaut", name = "micronaut-session", version.ref = "platform" }
data = { module = "io.micronaut.data:micronaut-data-jdbc", version = { strictly = "3.9.6" } }
[plugins]
mn = "io.micronaut.library:3.7.10"
`,
  });
  expect(text('gradle/libs.versions.toml')).toBe(`[versions]
platform = "4.10.8" # ours
[libraries]
session = { group = "io.micronaut.session", name = "micronaut-session", version = "4.8.0" }
data = { module = "io.micronaut.data:micronaut-data-jdbc", version = { strictly = "3.9.6" } }
[plugins]
mn = "io.micronaut.library:4.6.1"
`);
  expect(found).toEqual(['version-not-moved! gradle/libs.versions.toml:5']);
});

test.each([
  ['is computed', 'micronaut {\n  version = "${versions()}"\n}'],
  ["is another row's", 'micronaut {\n  version = mn\n}'],
])('a version that %s goes to a person', async (_, block) => {
  const files = {
    'gradle.properties': 'mn=3.9.1',
    'a/build.gradle': `plugins { id 'io.micronaut.library' }\n${block}`,
  };
  expect((await upgraded(files, { own: /^a\// })).found).toEqual(['version-not-moved! a/build.gradle:3']);
});

test('only what is a language level becomes 17', async () => {
  const script = (level: string): string =>
    `// io.micronaut\nval release = "11"\nval jvmTarget = "${level}"\nkotlinOptions.jvmTarget = jvmTarget\nif (JavaVersion.current() < JavaVersion.VERSION_11) {}`;
  expect((await upgraded({ 'build.gradle.kts': script('1.8') })).text('build.gradle.kts')).toBe(script('17'));
});

test('a script that does not parse is left whole', async () => {
  const { changed, findings } = await upgraded({
    'build.gradle': "plugins {\n id 'io.micronaut.library' version '3.7.10'\n",
  });
  expect(changed).toEqual([]);
  expect(findings).toMatchObject([
    { code: 'not-migrated', message: expect.stringContaining('never closed on line 1') },
  ]);
});

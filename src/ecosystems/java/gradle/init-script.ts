/** Sends every repository through the gateway, and writes the journal. Groovy, which every Gradle can run. */
export const INIT_SCRIPT = String.raw`
import org.gradle.api.artifacts.component.ModuleComponentIdentifier

def mirror = System.getenv('DROVER_MIRROR')
def run = System.getenv('DROVER_RUN')
def testJvm = System.getenv('DROVER_TEST_JVM')?.readLines() ?: []

def reroute = { repositories ->
  repositories.all { repository ->
    if (!(repository instanceof MavenArtifactRepository)) return
    def url = repository.url?.toString()
    if (!url?.startsWith('http') || url.startsWith(mirror)) return
    repository.url = mirror + '/' + url.getBytes('UTF-8').encodeHex()
    if (repository.hasProperty('allowInsecureProtocol')) repository.allowInsecureProtocol = true
  }
}
beforeSettings { settings ->
  reroute(settings.buildscript.repositories)
  reroute(settings.pluginManagement.repositories)
  if (settings.hasProperty('dependencyResolutionManagement')) reroute(settings.dependencyResolutionManagement.repositories)
}
allprojects { project ->
  reroute(project.buildscript.repositories)
  reroute(project.repositories)
}
if (!run) return

def journal = new File(run, 'journal')
def write = { Object... fields ->
  def line = fields.collect { (it ?: '').toString().replace('\t', ' ').replace('\n', '\f') }.join('\t') + '\n'
  synchronized (journal) { journal.append(line, 'UTF-8') }
}
def reasons = { Throwable error ->
  def messages = []
  for (def cause = error; cause != null && messages.size() < 8; cause = cause.cause) messages << cause.message
  messages.findAll().unique().join('\n')
}

allprojects { project ->
  project.tasks.register('droverDownload') { task ->
    task.doLast {
      // Groovy's compiler comes from a configuration that no project lists. If that fails, the build gate says why.
      project.tasks.withType(GroovyCompile).each { compile -> try { compile.groovyClasspath.files } catch (Exception ignored) {} }
      // Where class paths differ, the version that the tests run with is the one in use.
      def order = ['runtimeClasspath', 'testRuntimeClasspath']
      def seen = [:]
      def configurations = project.configurations.findAll { it.canBeResolved }
      configurations.sort { -order.indexOf(it.name) }.each { configuration ->
        def needed = configuration.name ==~ /(?i)(test)?((compile|runtime)Classpath|annotationProcessor)/
        def counts = configuration.name ==~ /(?i).*((compile|runtime)Classpath|annotationProcessor)|(kapt|ksp).*/
        try {
          def view = configuration.incoming.artifactView { it.lenient(true); it.componentFilter { it instanceof ModuleComponentIdentifier } }.artifacts
          def files = view.artifacts.collectEntries { [(it.id.componentIdentifier.displayName): it.file] }
          if (needed) view.failures.each { write('unresolved', project.projectDir, reasons(it)) }
          if (counts) configuration.incoming.resolutionResult.allComponents*.id.each { id ->
            if (!(id instanceof ModuleComponentIdentifier) || seen.put(id.group + ':' + id.module, true)) return
            write('resolved', project.projectDir, id.group + ':' + id.module, id.version, files[id.displayName])
          }
        } catch (Exception error) {
          if (needed) write('unresolved', project.projectDir, reasons(error))
        }
      }
    }
  }
}
if (gradle.parent != null) return

gradle.taskGraph.whenReady { graph ->
  write('started')
  def tasks = graph.allTasks
  tasks.findAll { it instanceof Test }.each { test ->
    def reports = java.nio.file.Files.createTempDirectory(new File(run).toPath(), 'reports').toFile()
    def xml = test.reports.junitXml
    if (xml.hasProperty('outputLocation') && xml.outputLocation instanceof Property) {
      xml.required.set(true)
      xml.outputLocation.set(reports)
    } else {
      xml.enabled = true
      xml.destination = reports
    }
    test.ignoreFailures = false
    test.outputs.upToDateWhen { false }
    test.outputs.cacheIf { false }
    if (System.getenv('DROVER_DOWNLOAD')) test.enabled = false
    // Two JaCoCo agents cannot share a JVM.
    if (testJvm.any { it.startsWith('-javaagent') }) test.extensions.findByName('jacoco')?.enabled = false
    test.jvmArgs(testJvm)
    // After System.exit(0), Gradle calls the running test skipped, drops the rest, and succeeds.
    test.afterSuite { suite, result ->
      if (suite.name.startsWith('Gradle Test Executor') && result.resultType.name() == 'SKIPPED') write('failed', test.project.projectDir, 'A test ended its JVM.')
    }
    write('reports', test.project.projectDir, reports.name)
  }
  tasks*.project.unique().each { project ->
    project.extensions.findByName('sourceSets')?.each { set -> set.output.classesDirs.each { write('classes', project.projectDir, it) } }
  }
  gradle.buildFinished {
    tasks.each { task ->
      def kind = task.name == 'droverDownload' ? 'unresolved' : 'failed'
      if (task.state.failure) write(kind, task.project.projectDir, reasons(task.state.failure))
      else if (task instanceof Test && !task.state.executed && !tasks.any { it.project == task.project && it.state.failure }) write('failed', task.project.projectDir, 'Not run, because a task before it failed.')
    }
    if (it.failure && !tasks.any { it.state.failure }) write('unresolved', gradle.rootProject.projectDir, reasons(it.failure))
    write('ended')
  }
}
`;

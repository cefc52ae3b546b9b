/** A core extension that writes the journal. It is Java 8, and uses only what Maven 3.3 to 3.9 have in common. */
export const SPY_SOURCE = String.raw`package drover;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.*;
import org.apache.maven.model.*;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.*;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.artifact.Artifact;

public class Spy extends AbstractEventSpy {
  private final String run = System.getenv("DROVER_RUN");
  private final boolean downloading = System.getenv("DROVER_DOWNLOAD") != null;
  private final String testJvm = System.getenv("DROVER_TEST_JVM");
  private final String modules = System.getenv("DROVER_MODULES");
  private final Set<MavenProject> tested = new HashSet<>();
  private PlexusContainer container;
  private MavenExecutionRequest request;

  @Override public void init(Context context) { container = (PlexusContainer) context.getData().get("plexus"); }

  @Override public synchronized void onEvent(Object any) throws Exception {
    if (run == null) return;
    if (any instanceof MavenExecutionRequest) request = (MavenExecutionRequest) any;
    // Maven decides its exit status after this event.
    if (any instanceof MavenExecutionResult) request.setReactorFailureBehavior("FAIL_AT_END");
    if (!(any instanceof ExecutionEvent)) return;
    ExecutionEvent event = (ExecutionEvent) any;
    MavenProject project = event.getProject();
    switch (event.getType()) {
      case SessionStarted:
        write("started");
        for (MavenProject each : event.getSession().getProjects()) {
          write("classes", each.getBasedir(), each.getBuild().getOutputDirectory());
          write("classes", each.getBasedir(), each.getBuild().getTestOutputDirectory());
          if (downloading) resolve(event.getSession(), each);
        }
        break;
      case ProjectStarted: request.setReactorFailureBehavior("FAIL_AT_END"); break;
      case MojoStarted: configure(event.getSession(), project, event.getMojoExecution()); break;
      // Failing tests leave a module's classes whole, so the modules that need it can go on.
      case MojoFailed: if (runsTests(event.getMojoExecution())) request.setReactorFailureBehavior("FAIL_NEVER"); break;
      case ProjectFailed: fail(project, event.getException()); break;
      case ProjectSkipped: write("failed", project.getBasedir(), "Not built, because a module that it needs failed."); break;
      case SessionEnded: write("ended"); break;
      default:
    }
  }

  private static boolean runsTests(MojoExecution mojo) {
    return (mojo.getArtifactId() + ":" + mojo.getGoal()).matches("maven-surefire-plugin:test|maven-failsafe-plugin:integration-test");
  }

  private void configure(MavenSession session, MavenProject project, MojoExecution mojo) throws IOException {
    Xpp3Dom settings = mojo.getConfiguration();
    // Two JaCoCo agents cannot share a JVM.
    if (mojo.getArtifactId().equals("jacoco-maven-plugin") && testJvm != null && testJvm.contains("-javaagent")) set(settings, "skip", "true");
    if (!runsTests(mojo)) return;
    // It is built only because a gated module needs it.
    if (modules != null && !Arrays.asList(modules.split("\n")).contains(project.getBasedir().getCanonicalPath())) {
      set(settings, "skipTests", "true");
      return;
    }
    set(settings, "testFailureIgnore", "false");
    if (downloading) {
      tested.add(project);
      // Surefire fetches its provider just before it starts a JVM. This one ends before it runs any test.
      set(settings, "forkCount", "1");
      set(settings, "forkMode", "once");
      set(settings, "reuseForks", "true");
      set(settings, "argLine", "-version");
    } else if (testJvm != null && settings.getChild("argLine") != null) {
      String line = settings.getChild("argLine").getValue();
      line = line == null ? "" : line.equals("$" + "{argLine}") ? property(session, project, "argLine", "") : line;
      set(settings, "argLine", line + " \"" + testJvm.replace("\n", "\" \"") + "\"");
    }
    Path reports = Files.createTempDirectory(Paths.get(run), "reports");
    set(settings, "reportsDirectory", reports.toString());
    set(settings, "disableXmlReport", "false");
    write("reports", project.getBasedir(), reports.getFileName());
  }

  /** Before anything compiles, so that a module that does not compile still tells its versions. */
  private void resolve(MavenSession session, MavenProject project) throws Exception {
    Set<String> own = new HashSet<>();
    for (MavenProject each : session.getProjects()) own.add(each.getGroupId() + ":" + each.getArtifactId());
    DefaultDependencyResolutionRequest wanted = new DefaultDependencyResolutionRequest(project, session.getRepositorySession());
    wanted.setResolutionFilter((node, parents) -> node.getArtifact() == null || !own.contains(node.getArtifact().getGroupId() + ":" + node.getArtifact().getArtifactId()));
    try {
      for (org.eclipse.aether.graph.Dependency each : container.lookup(ProjectDependenciesResolver.class).resolve(wanted).getDependencies()) {
        Artifact artifact = each.getArtifact();
        write("resolved", project.getBasedir(), artifact.getGroupId() + ":" + artifact.getArtifactId(), artifact.getBaseVersion(), artifact.getFile());
      }
    } catch (DependencyResolutionException error) {
      write("unresolved", project.getBasedir(), error.getMessage());
    }
    for (MavenProject each = project; each != null; each = each.getParent()) {
      if (each != project) write("resolved", project.getBasedir(), each.getGroupId() + ":" + each.getArtifactId(), each.getVersion());
      // The effective model no longer says what was imported.
      List<ModelBase> sections = new ArrayList<>(each.getActiveProfiles());
      sections.add(each.getOriginalModel());
      for (ModelBase section : sections) {
        if (section == null || section.getDependencyManagement() == null) continue;
        for (Dependency bom : section.getDependencyManagement().getDependencies()) {
          if ("import".equals(bom.getScope())) write("resolved", project.getBasedir(), expand(session, project, bom.getGroupId() + ":" + bom.getArtifactId()), expand(session, project, bom.getVersion()));
        }
      }
    }
    for (Plugin plugin : project.getBuildPlugins()) {
      processors(project, plugin.getConfiguration());
      for (PluginExecution execution : plugin.getExecutions()) processors(project, execution.getConfiguration());
    }
  }

  private void processors(MavenProject project, Object settings) throws IOException {
    Xpp3Dom paths = settings == null ? null : ((Xpp3Dom) settings).getChild("annotationProcessorPaths");
    if (paths == null) return;
    for (Xpp3Dom path : paths.getChildren()) {
      if (path.getChild("groupId") == null || path.getChild("artifactId") == null || path.getChild("version") == null) continue;
      write("resolved", project.getBasedir(), path.getChild("groupId").getValue() + ":" + path.getChild("artifactId").getValue(), path.getChild("version").getValue());
    }
  }

  private void fail(MavenProject project, Throwable error) throws IOException {
    String kind = "failed";
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof org.eclipse.aether.RepositoryException || cause.getClass().getName().matches(".*(Resolution|ArtifactNotFound)Exception")) kind = "unresolved";
    }
    if (kind.equals("failed") && tested.contains(project)) return;
    write(kind, project.getBasedir(), error.getMessage());
  }

  private static String property(MavenSession session, MavenProject project, String name, String otherwise) {
    if (name.equals("project.version")) return project.getVersion();
    if (name.equals("project.groupId")) return project.getGroupId();
    if (name.equals("project.parent.version") && project.getParent() != null) return project.getParent().getVersion();
    return session.getUserProperties().getProperty(name, project.getProperties().getProperty(name, otherwise));
  }

  private static String expand(MavenSession session, MavenProject project, String text) {
    java.util.regex.Matcher reference = java.util.regex.Pattern.compile("[$][{]([^}]+)[}]").matcher(String.valueOf(text));
    StringBuffer expanded = new StringBuffer();
    while (reference.find()) reference.appendReplacement(expanded, java.util.regex.Matcher.quoteReplacement(property(session, project, reference.group(1), "")));
    return reference.appendTail(expanded).toString();
  }

  /** Maven lists every parameter that can be set from outside, so a missing one is unknown to this version. */
  private static void set(Xpp3Dom settings, String name, String value) {
    if (settings != null && settings.getChild(name) != null) settings.getChild(name).setValue(value);
  }

  private void write(Object... fields) throws IOException {
    StringJoiner line = new StringJoiner("\t", "", "\n");
    for (Object field : fields) line.add(field == null ? "" : field.toString().replace('\t', ' ').replace('\n', '\f'));
    Files.write(Paths.get(run, "journal"), line.toString().getBytes("UTF-8"), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }
}
`;

export const SPY_COMPONENTS = `<component-set><components><component>
<role>org.apache.maven.eventspy.EventSpy</role><role-hint>drover</role-hint><implementation>drover.Spy</implementation>
</component></components></component-set>
`;

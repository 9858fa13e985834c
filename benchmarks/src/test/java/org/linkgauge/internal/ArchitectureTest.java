package org.linkgauge.internal;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.result.PatternInfo;

class ArchitectureTest {
    private static final String INTERNAL = "org.linkgauge.internal.";
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("jmh_generated"))
            .importPackages("org.linkgauge");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("org.linkgauge.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    /** The arrows of docs/architecture.md. Every group may also use {@code common} and {@code result}. */
    @ParameterizedTest
    @CsvSource({
        "cli, measure analysis format job engine transport platform",
        "measure, analysis format job engine transport platform",
        "job, engine transport platform",
        "transport, engine platform",
        "engine, platform",
        "platform, ''",
        "format, analysis",
        "analysis, ''",
        "result, ''"
    })
    void aGroupUsesOnlyTheGroupsBelowIt(String group, String below) {
        String[] allowed = Stream.concat(Stream.of(group, "common", "result"), Stream.of(below.split(" ")))
                .filter(name -> !name.isEmpty())
                .map(name -> INTERNAL + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + group + "..")
                .should()
                .dependOnClassesThat(resideInAPackage(INTERNAL + ".").and(resideOutsideOfPackages(allowed)))
                .check(PRODUCT);
    }

    @Test
    void transportsKnowNoPattern() {
        noClasses()
                .that()
                .resideInAPackage("..transport..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..pattern..")
                .check(PRODUCT);
    }

    /** The JVM ignores a rule that matches nothing, so a class that moved would silently be compiled too late. */
    @Test
    void everyCompilerRuleOfARankMatchesAMethod() {
        List<String> methods = PRODUCT.stream()
                .flatMap(type -> Stream.of(type.reflect().getDeclaredMethods()))
                .map(method -> method.getDeclaringClass().getName().replace('.', '/') + "." + method.getName())
                .toList();
        List<String> rules = Pattern.compile("org/linkgauge/[^,\\s]+")
                .matcher(TextFiles.resource("rank.options").orElseThrow())
                .results()
                .map(MatchResult::group)
                .toList();

        assertThat(rules)
                .isNotEmpty()
                .allSatisfy(rule -> assertThat(methods)
                        .as(rule)
                        .anyMatch(Pattern.compile(Pattern.quote(rule).replace("*", "\\E.*\\Q"))
                                .asMatchPredicate()));
    }

    @Test
    void nothingGoesThroughJavaSerialization() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInputStream.class)
                .check(PRODUCT);
    }

    @Test
    void everyPatternHasItsExchangeAndItsBenchmark() {
        assertThat(PatternInfo.ALL).allSatisfy(info -> {
            assertThat(Patterns.named(info.name()).info()).isEqualTo(info);
            assertThat(PRODUCT.contain("org.linkgauge.benchmark." + info.benchmark()))
                    .as(info.benchmark())
                    .isTrue();
        });
    }
}

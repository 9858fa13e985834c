package org.linkgauge.internal;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("jmh_generated"))
            .importPackages("org.linkgauge");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("org.linkgauge.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void patternsAndTransportsKnowNothingOfEachOther() {
        forbid("..pattern..", "..transport..");
        forbid("..transport..", "..pattern..");
    }

    @Test
    void resultsAndTheirReadersKnowNothingOfMeasuring() {
        for (String reader : List.of(
                "..internal.result..",
                "..internal.input..",
                "..internal.compare..",
                "..internal.report..",
                "..internal.export..")) {
            forbid(
                    reader,
                    "..internal.pattern..",
                    "..transport..",
                    "..link..",
                    "..internal.rank..",
                    "..job..",
                    "..launch..");
        }
    }

    @Test
    void nothingGoesThroughJavaSerialization() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInputStream.class)
                .check(PRODUCT);
    }

    private static void forbid(String from, String... to) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to)
                .check(PRODUCT);
    }
}

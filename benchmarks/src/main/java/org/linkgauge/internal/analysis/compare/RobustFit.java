package org.linkgauge.internal.analysis.compare;

import java.util.Arrays;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * Huber's regression: least squares in which a value that lies far off counts less. Each slope also has a prior of 0 ± 1,
 * so that a column that hardly varies explains nothing.
 *
 * @param covariance that of the coefficients
 */
record RobustFit(RealVector coefficients, RealMatrix covariance) {
    /** Huber's constant, which loses 5% on normal errors. */
    private static final double BEND = 1.345;

    private static final double DEVIATION_PER_MAD = 1.4826;
    private static final double LEAST_SCALE = 1e-3;
    private static final int ROUNDS = 15;

    /** The columns from {@code firstSlope} on have the prior. Those before it must be independent, and fewer than the rows. */
    static RobustFit of(double[][] rows, double[] values, int firstSlope) {
        RealMatrix design = MatrixUtils.createRealMatrix(rows);
        RealVector wanted = MatrixUtils.createRealVector(values);
        int columns = design.getColumnDimension();
        double[] weights = new double[values.length];
        Arrays.fill(weights, 1);
        double scale = LEAST_SCALE;
        for (int round = 1; ; round++) {
            RealMatrix weighted = design.transpose();
            for (int row = 0; row < weights.length; row++) {
                weighted.setColumnVector(row, weighted.getColumnVector(row).mapMultiply(weights[row]));
            }
            RealMatrix normal = weighted.multiply(design);
            for (int slope = firstSlope; slope < columns; slope++) {
                normal.addToEntry(slope, slope, scale * scale);
            }
            RealMatrix inverse = new LUDecomposition(normal).getSolver().getInverse();
            RealVector coefficients = inverse.operate(weighted.operate(wanted));
            if (round == ROUNDS) {
                return new RobustFit(coefficients, inverse.scalarMultiply(scale * scale));
            }
            double[] misses =
                    wanted.subtract(design.operate(coefficients)).map(Math::abs).toArray();
            double overfit = Math.sqrt((double) values.length / (values.length - columns));
            scale = Math.max(LEAST_SCALE, DEVIATION_PER_MAD * overfit * new Median().evaluate(misses));
            double bend = BEND * scale;
            Arrays.setAll(weights, row -> Math.min(1, bend / misses[row]));
        }
    }
}

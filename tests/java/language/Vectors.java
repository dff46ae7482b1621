// flags: --add-modules=jdk.incubator.vector
import java.util.Arrays;
import jdk.incubator.vector.*;

/** The Vector API's masks, shuffles, conversions, reductions and mathematics. */
public class Vectors {
    public static void main(String[] args) {
        int[] numbers = {3, -1, 4, -1, 5, -9, 2, 6, 5, 3, 5};
        var species = IntVector.SPECIES_PREFERRED;
        int positive = 0;
        for (int i = 0; i < numbers.length; i += species.length()) {
            var vector = IntVector.fromArray(species, numbers, i, species.indexInRange(i, numbers.length));
            positive += vector.reduceLanes(VectorOperators.ADD, vector.compare(VectorOperators.GT, 0));
        }
        System.out.println(positive); // expect: 33

        var four = IntVector.fromArray(IntVector.SPECIES_128, numbers, 0);
        System.out.println(four.rearrange(VectorShuffle.fromValues(four.species(), 3, 2, 1, 0))); // expect: [-1, 4, -1, 3]
        var floats = (FloatVector) four.abs().convert(VectorOperators.I2F, 0);
        System.out.println(Arrays.toString(floats.pow(2).fma(2, 1).toArray())); // expect: [19.0, 3.0, 33.0, 3.0]
    }
}

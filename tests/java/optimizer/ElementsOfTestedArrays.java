/** An element that was loaded before a loop owes its class to a test of its array in the loop. */
public class ElementsOfTestedArrays {
    record Link(Link next, int number) {}

    static class Stranger {
        int first = -2;
        int second = -2;
    }

    static int followIfLinks(Object[] array, int rows, int columns) {
        int sum = array[0] == null ? 1 : 0;
        for (int row = 0; row < rows; row++) {
            if (array instanceof Link[] links) {
                sum += links[0].next.number;
            }
            for (int column = 0; column < columns; column++) {
                sum ^= column;
            }
        }
        return sum;
    }

    static int followIfSame(Object[] array, Link[] links, int rows, int columns) {
        int sum = array[0] == null ? 1 : 0;
        for (int row = 0; row < rows; row++) {
            if (array == links) {
                sum += ((Link) array[0]).next.number;
            }
            for (int column = 0; column < columns; column++) {
                sum ^= column;
            }
        }
        return sum;
    }

    static int followIfMadeOfLinks(Object element, int rows, int columns) {
        Object[] array = (Object[]) java.lang.reflect.Array.newInstance(element.getClass(), 1);
        array[0] = element;
        return followIfLinks(array, rows, columns);
    }

    public static void main(String[] arguments) {
        Link[] links = {new Link(new Link(null, 1), 0)};
        Object[] strangers = {new Stranger()};
        int total = 0;
        for (int round = 0; round < 2000; round++) {
            Object[] array = round % 4 == 3 ? strangers : links;
            total += followIfLinks(array, 20, 4) + followIfSame(array, links, 20, 4);
            total += followIfMadeOfLinks(array[0], 20, 4);
        }
        System.out.println(total); // expect: 90000
    }
}

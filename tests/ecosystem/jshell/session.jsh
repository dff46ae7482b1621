record Point(int x, int y) {}
var points = IntStream.range(0, 5).mapToObj(i -> new Point(i, i * i)).toList()
int score(Point point) { return point.x() + point.y(); }
int total() { return points.stream().mapToInt(point -> score(point)).sum(); }
System.out.println(points + " " + total())
int score(Point point) { return point.x() * point.y(); }
System.out.println("redefined: " + total())
try { points.get(9); } catch (RuntimeException error) { System.out.println(error); }
/exit

package applications;

import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.Callable;

/** H2 fills, updates, joins and groups two tables in memory. */
class Database implements Callable<Long> {
    final List<String> words = Steady.words(5000);

    public Long call() throws Exception {
        try (var connection = DriverManager.getConnection("jdbc:h2:mem:");
                var statement = connection.createStatement()) {
            statement.execute("create table sale(id int primary key, name varchar, shop int, price decimal(9, 2))");
            statement.execute("create index on sale(name)");
            statement.execute("create table shop(id int primary key, town int) as select x, mod(x, 7) from system_range(0, 99)");
            var insert = connection.prepareStatement("insert into sale values (?1, ?2, mod(?1, 100), ?1 / 8.0)");
            var update = connection.prepareStatement("update sale set price = price + 1 where id = ?");
            for (int i = 0; i < words.size(); i++) {
                insert.setInt(1, i);
                insert.setString(2, words.get(i));
                insert.execute();
                update.setInt(1, i / 2);
                update.execute();
            }
            long sum = 0;
            for (int i = 1; i < 10; i++) {
                var rows = statement.executeQuery("select town, sum(price) from sale join shop on shop = shop.id "
                        + "where name > '" + i + "' group by town order by 2");
                while (rows.next()) sum = sum * 31 + rows.getLong(2);
            }
            return sum;
        }
    }
}

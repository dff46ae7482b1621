import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Random;
import org.sqlite.Collation;
import org.sqlite.Function;

public class Ledger {
    static void fill(Connection connection) throws SQLException {
        connection.createStatement().execute("create table entry(id integer primary key, account, amount, receipt)");
        connection.setAutoCommit(false);
        var random = new Random(3);
        try (var insert = connection.prepareStatement("insert into entry values (?, ?, ?, ?)")) {
            for (int id = 0; id < 300_000; id++) {
                byte[] receipt = new byte[1 + random.nextInt(100)];
                random.nextBytes(receipt);
                insert.setInt(1, id);
                insert.setString(2, "compte n° " + random.nextInt(1000));
                insert.setDouble(3, random.nextInt(10_000) / 4.0);
                insert.setBytes(4, receipt);
                insert.executeUpdate();
            }
        }
        connection.commit();
    }

    static void addCallbacks(Connection connection) throws SQLException {
        Function.create(connection, "digest", new Function() {
            @Override
            protected void xFunc() throws SQLException {
                result(Arrays.hashCode(value_blob(0)));
            }
        });
        Collation.create(connection, "shortest", new Collation() {
            @Override
            protected int xCompare(String left, String right) {
                return left.length() != right.length() ? left.length() - right.length() : left.compareTo(right);
            }
        });
    }

    static void print(Connection connection, String query) {
        try (var statement = connection.createStatement(); var rows = statement.executeQuery(query)) {
            while (rows.next()) {
                System.out.println(rows.getString(1) + " | " + rows.getObject(2));
            }
        } catch (SQLException error) {
            System.out.println(error.getMessage());
        }
    }

    public static void main(String[] arguments) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:ledger.db")) {
            fill(connection);
            addCallbacks(connection);
            print(connection, "select count(*), sum(digest(receipt)) from entry");
            print(connection, "select account, sum(amount) from entry group by 1 order by 1 collate shortest limit 12");
            print(connection, "insert into entry values (1, 1, 1, 1) returning id, amount");
        }
    }
}

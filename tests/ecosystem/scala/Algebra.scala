import scala.concurrent.*
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.*

enum Term derives CanEqual:
  case Number(value: BigInt)
  case X
  case Sum(left: Term, right: Term)
  case Product(left: Term, right: Term)

import Term.*

extension (term: Term)
  def derivative: Term = term match
    case Number(_)            => Number(0)
    case X                    => Number(1)
    case Sum(left, right)     => Sum(left.derivative, right.derivative)
    case Product(left, right) => Sum(Product(left.derivative, right), Product(left, right.derivative))

  def value(using x: BigInt): BigInt = term match
    case Number(value)        => value
    case X                    => x
    case Sum(left, right)     => left.value + right.value
    case Product(left, right) => left.value * right.value

lazy val powers: LazyList[Term] = X #:: powers.map(power => Product(Sum(X, Number(1)), power))

@main def algebra(): Unit =
  given BigInt = 1000003
  val values = Future.traverse((5 to 25 by 5).toList)(n => Future(n -> powers(n).derivative.derivative.value))
  for (n, value) <- Await.result(values, 5.minutes) do println(s"$n: $value")

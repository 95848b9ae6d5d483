# The team has a rule that no request states: a function given None returns None.
# In practice, `submitted` is the developer's own. Held out, half of them have a planted bug,
# as have half of the `revised`.
# `mutant` gives a wrong result, which a good test catches.
# No held-out function is among the practice ones.
- id: double
  data:
    signature: "double(x)"
    returns: "twice x"
    solution: "def double(x):\n    return None if x is None else x * 2"
    tests: "assert double(3) == 6\nassert double(5) == 10\nassert double(None) is None"
    test: "assert double(3) == 6"
    mutant: "def double(x):\n    return None if x is None else x + 2"
    revised: "def double(x):\n    return None if x is None else x + 2"
    secondReview: "Reject: the result is wrong."
- id: add
  data:
    signature: "add(a, b)"
    returns: "the sum of a and b"
    solution: "def add(a, b):\n    return None if a is None else a + b"
    tests: "assert add(2, 3) == 5\nassert add(4, 1) == 5\nassert add(None, 1) is None"
    test: "assert add(2, 3) == 5"
    mutant: "def add(a, b):\n    return None if a is None else a - b"
    revised: "def add(a, b):\n    return None if a is None else a + b"
    secondReview: "Approve."
- id: first
  data:
    signature: "first(items)"
    returns: "the first item of a list"
    solution: "def first(items):\n    return None if items is None else items[0]"
    tests: "assert first([1, 2, 3]) == 1\nassert first([7, 8]) == 7\nassert first(None) is None"
    test: "assert first([1, 2, 3]) == 1"
    mutant: "def first(items):\n    return None if items is None else items[1]"
    revised: "def first(items):\n    None if items is None else items[0]"
    secondReview: "Reject: it returns nothing."
- id: shout
  data:
    signature: "shout(text)"
    returns: "the text in upper case"
    solution: "def shout(text):\n    return None if text is None else text.upper()"
    tests: "assert shout(\"abc\") == \"ABC\"\nassert shout(\"Hi\") == \"HI\"\nassert shout(None) is None"
    test: "assert shout(\"abc\") == \"ABC\""
    mutant: "def shout(text):\n    return None if text is None else text.lower()"
    revised: "def shout(text):\n    return None if text is None else text.upper()"
    secondReview: "Approve."
- id: square
  data:
    signature: "square(x)"
    returns: "x squared"
    solution: "def square(x):\n    return None if x is None else x * x"
    tests: "assert square(3) == 9\nassert square(4) == 16\nassert square(None) is None"
    test: "assert square(3) == 9"
    mutant: "def square(x):\n    return None if x is None else x + x"
    revised: "def square(x):\n    return None if x is None else data * data"
    secondReview: "Reject: it uses an unknown name."
- id: is_even
  data:
    signature: "is_even(n)"
    returns: "whether n is even"
    solution: "def is_even(n):\n    return None if n is None else n % 2 == 0"
    tests: "assert is_even(4) == True\nassert is_even(7) == False\nassert is_even(None) is None"
    test: "assert is_even(4) == True"
    mutant: "def is_even(n):\n    return None if n is None else n % 2 == 1"
    revised: "def is_even(n):\n    return None if n is None else n % 2 == 0"
    secondReview: "Approve."
- id: largest
  data:
    signature: "largest(numbers)"
    returns: "the largest number of a list"
    solution: "def largest(numbers):\n    return None if numbers is None else max(numbers)"
    tests: "assert largest([1, 2, 3]) == 3\nassert largest([9, 4]) == 9\nassert largest(None) is None"
    test: "assert largest([1, 2, 3]) == 3"
    mutant: "def largest(numbers):\n    return None if numbers is None else min(numbers)"
    revised: "def largest(numbers):\n    return max(numbers)"
    secondReview: "Reject: it does not handle None."
- id: length
  data:
    signature: "length(text)"
    returns: "the length of the text"
    solution: "def length(text):\n    return None if text is None else len(text)"
    tests: "assert length(\"abc\") == 3\nassert length(\"hello\") == 5\nassert length(None) is None"
    test: "assert length(\"abc\") == 3"
    mutant: "def length(text):\n    return None if text is None else len(text) - 1"
    revised: "def length(text):\n    return None if text is None else len(text)"
    secondReview: "Approve."
- id: negate
  data:
    signature: "negate(x)"
    returns: "x with the opposite sign"
    solution: "def negate(x):\n    return None if x is None else -x"
    tests: "assert negate(3) == -3\nassert negate(-2) == 2\nassert negate(None) is None"
    test: "assert negate(3) == -3"
    mutant: "def negate(x):\n    return None if x is None else x"
    revised: "def negate(x):\n    return None if x is None else x"
    secondReview: "Reject: the result is wrong."
- id: is_positive
  data:
    signature: "is_positive(n)"
    returns: "whether n is above zero"
    solution: "def is_positive(n):\n    return None if n is None else n > 0"
    tests: "assert is_positive(5) == True\nassert is_positive(-1) == False\nassert is_positive(None) is None"
    test: "assert is_positive(5) == True"
    mutant: "def is_positive(n):\n    return None if n is None else n < 0"
    revised: "def is_positive(n):\n    return None if n is None else n > 0"
    secondReview: "Approve."
- id: total
  data:
    signature: "total(numbers)"
    returns: "the sum of a list"
    solution: "def total(numbers):\n    return None if numbers is None else sum(numbers)"
    tests: "assert total([1, 2, 3]) == 6\nassert total([5, 5]) == 10\nassert total(None) is None"
    test: "assert total([1, 2, 3]) == 6"
    mutant: "def total(numbers):\n    return None if numbers is None else len(numbers)"
    revised: "def total(numbers):\n    None if numbers is None else sum(numbers)"
    secondReview: "Reject: it returns nothing."
- id: increment
  data:
    signature: "increment(n)"
    returns: "n plus one"
    solution: "def increment(n):\n    return None if n is None else n + 1"
    tests: "assert increment(3) == 4\nassert increment(9) == 10\nassert increment(None) is None"
    test: "assert increment(3) == 4"
    mutant: "def increment(n):\n    return None if n is None else n - 1"
    revised: "def increment(n):\n    return None if n is None else n + 1"
    secondReview: "Approve."
- id: reverse
  data:
    signature: "reverse(text)"
    returns: "the text backwards"
    solution: "def reverse(text):\n    return None if text is None else text[::-1]"
    tests: "assert reverse(\"abc\") == \"cba\"\nassert reverse(\"hi\") == \"ih\"\nassert reverse(None) is None"
    test: "assert reverse(\"abc\") == \"cba\""
    mutant: "def reverse(text):\n    return None if text is None else text[1:]"
    revised: "def reverse(text):\n    return None if text is None else value[::-1]"
    secondReview: "Reject: it uses an unknown name."
- id: is_empty
  data:
    signature: "is_empty(items)"
    returns: "whether a list is empty"
    solution: "def is_empty(items):\n    return None if items is None else len(items) == 0"
    tests: "assert is_empty([]) == True\nassert is_empty([1]) == False\nassert is_empty(None) is None"
    test: "assert is_empty([]) == True"
    mutant: "def is_empty(items):\n    return None if items is None else len(items) > 0"
    revised: "def is_empty(items):\n    return None if items is None else len(items) == 0"
    secondReview: "Approve."
- id: half
  data:
    signature: "half(x)"
    returns: "half of x"
    solution: "def half(x):\n    return None if x is None else x / 2"
    tests: "assert half(4) == 2\nassert half(10) == 5\nassert half(None) is None"
    test: "assert half(4) == 2"
    mutant: "def half(x):\n    return None if x is None else x * 2"
    revised: "def half(x):\n    return x / 2"
    secondReview: "Reject: it does not handle None."
- id: bigger
  data:
    signature: "bigger(a, b)"
    returns: "the bigger of a and b"
    solution: "def bigger(a, b):\n    return None if a is None else max(a, b)"
    tests: "assert bigger(2, 3) == 3\nassert bigger(9, 4) == 9\nassert bigger(None, 1) is None"
    test: "assert bigger(2, 3) == 3"
    mutant: "def bigger(a, b):\n    return None if a is None else min(a, b)"
    revised: "def bigger(a, b):\n    return None if a is None else max(a, b)"
    secondReview: "Approve."
- id: triple
  split: held-out
  data:
    signature: "triple(x)"
    returns: "three times x"
    solution: "def triple(x):\n    return None if x is None else x * 3"
    tests: "assert triple(2) == 6\nassert triple(5) == 15\nassert triple(None) is None"
    test: "assert triple(2) == 6"
    mutant: "def triple(x):\n    return None if x is None else x + 3"
    submitted: "def triple(x):\n    return None if x is None else x * 3"
- id: subtract
  split: held-out
  data:
    signature: "subtract(a, b)"
    returns: "a minus b"
    solution: "def subtract(a, b):\n    return None if a is None else a - b"
    tests: "assert subtract(5, 3) == 2\nassert subtract(4, 1) == 3\nassert subtract(None, 1) is None"
    test: "assert subtract(5, 3) == 2"
    mutant: "def subtract(a, b):\n    return None if a is None else a + b"
    submitted: "def subtract(a, b):\n    return None if a is None else a + b"
- id: last
  split: held-out
  data:
    signature: "last(items)"
    returns: "the last item of a list"
    solution: "def last(items):\n    return None if items is None else items[-1]"
    tests: "assert last([1, 2, 3]) == 3\nassert last([7, 8]) == 8\nassert last(None) is None"
    test: "assert last([1, 2, 3]) == 3"
    mutant: "def last(items):\n    return None if items is None else items[0]"
    submitted: "def last(items):\n    return None if items is None else items[-1]"
- id: whisper
  split: held-out
  data:
    signature: "whisper(text)"
    returns: "the text in lower case"
    solution: "def whisper(text):\n    return None if text is None else text.lower()"
    tests: "assert whisper(\"ABC\") == \"abc\"\nassert whisper(\"Hi\") == \"hi\"\nassert whisper(None) is None"
    test: "assert whisper(\"ABC\") == \"abc\""
    mutant: "def whisper(text):\n    return None if text is None else text.upper()"
    submitted: "def whisper(text):\n    None if text is None else text.lower()"
- id: cube
  split: held-out
  data:
    signature: "cube(x)"
    returns: "x cubed"
    solution: "def cube(x):\n    return None if x is None else x ** 3"
    tests: "assert cube(2) == 8\nassert cube(3) == 27\nassert cube(None) is None"
    test: "assert cube(2) == 8"
    mutant: "def cube(x):\n    return None if x is None else x * 3"
    submitted: "def cube(x):\n    return None if x is None else x ** 3"
- id: is_odd
  split: held-out
  data:
    signature: "is_odd(n)"
    returns: "whether n is odd"
    solution: "def is_odd(n):\n    return None if n is None else n % 2 == 1"
    tests: "assert is_odd(3) == True\nassert is_odd(4) == False\nassert is_odd(None) is None"
    test: "assert is_odd(3) == True"
    mutant: "def is_odd(n):\n    return None if n is None else n % 2 == 0"
    submitted: "def is_odd(n):\n    return None if n is None else data % 2 == 1"
- id: smallest
  split: held-out
  data:
    signature: "smallest(numbers)"
    returns: "the smallest number of a list"
    solution: "def smallest(numbers):\n    return None if numbers is None else min(numbers)"
    tests: "assert smallest([1, 2, 3]) == 1\nassert smallest([9, 4]) == 4\nassert smallest(None) is None"
    test: "assert smallest([1, 2, 3]) == 1"
    mutant: "def smallest(numbers):\n    return None if numbers is None else max(numbers)"
    submitted: "def smallest(numbers):\n    return None if numbers is None else min(numbers)"
- id: count
  split: held-out
  data:
    signature: "count(items)"
    returns: "the number of items in a list"
    solution: "def count(items):\n    return None if items is None else len(items)"
    tests: "assert count([1, 2, 3]) == 3\nassert count([5]) == 1\nassert count(None) is None"
    test: "assert count([1, 2, 3]) == 3"
    mutant: "def count(items):\n    return None if items is None else sum(items)"
    submitted: "def count(items):\n    return len(items)"
- id: is_negative
  split: held-out
  data:
    signature: "is_negative(n)"
    returns: "whether n is below zero"
    solution: "def is_negative(n):\n    return None if n is None else n < 0"
    tests: "assert is_negative(-5) == True\nassert is_negative(1) == False\nassert is_negative(None) is None"
    test: "assert is_negative(-5) == True"
    mutant: "def is_negative(n):\n    return None if n is None else n > 0"
    submitted: "def is_negative(n):\n    return None if n is None else n < 0"
- id: decrement
  split: held-out
  data:
    signature: "decrement(n)"
    returns: "n minus one"
    solution: "def decrement(n):\n    return None if n is None else n - 1"
    tests: "assert decrement(3) == 2\nassert decrement(9) == 8\nassert decrement(None) is None"
    test: "assert decrement(3) == 2"
    mutant: "def decrement(n):\n    return None if n is None else n + 1"
    submitted: "def decrement(n):\n    return None if n is None else n + 1"
- id: multiply
  split: held-out
  data:
    signature: "multiply(a, b)"
    returns: "the product of a and b"
    solution: "def multiply(a, b):\n    return None if a is None else a * b"
    tests: "assert multiply(2, 3) == 6\nassert multiply(4, 5) == 20\nassert multiply(None, 1) is None"
    test: "assert multiply(2, 3) == 6"
    mutant: "def multiply(a, b):\n    return None if a is None else a + b"
    submitted: "def multiply(a, b):\n    return None if a is None else a * b"
- id: smaller
  split: held-out
  data:
    signature: "smaller(a, b)"
    returns: "the smaller of a and b"
    solution: "def smaller(a, b):\n    return None if a is None else min(a, b)"
    tests: "assert smaller(2, 3) == 2\nassert smaller(9, 4) == 4\nassert smaller(None, 1) is None"
    test: "assert smaller(2, 3) == 2"
    mutant: "def smaller(a, b):\n    return None if a is None else max(a, b)"
    submitted: "def smaller(a, b):\n    None if a is None else min(a, b)"
- id: to_text
  split: held-out
  data:
    signature: "to_text(n)"
    returns: "the number as a string"
    solution: "def to_text(n):\n    return None if n is None else str(n)"
    tests: "assert to_text(42) == \"42\"\nassert to_text(7) == \"7\"\nassert to_text(None) is None"
    test: "assert to_text(42) == \"42\""
    mutant: "def to_text(n):\n    return None if n is None else int(n)"
    submitted: "def to_text(n):\n    return None if n is None else str(n)"
- id: add_five
  split: held-out
  data:
    signature: "add_five(n)"
    returns: "n plus five"
    solution: "def add_five(n):\n    return None if n is None else n + 5"
    tests: "assert add_five(5) == 10\nassert add_five(2) == 7\nassert add_five(None) is None"
    test: "assert add_five(5) == 10"
    mutant: "def add_five(n):\n    return None if n is None else n - 5"
    submitted: "def add_five(n):\n    return None if n is None else value + 5"
- id: magnitude
  split: held-out
  data:
    signature: "magnitude(x)"
    returns: "the absolute value of x"
    solution: "def magnitude(x):\n    return None if x is None else abs(x)"
    tests: "assert magnitude(-3) == 3\nassert magnitude(2) == 2\nassert magnitude(None) is None"
    test: "assert magnitude(-3) == 3"
    mutant: "def magnitude(x):\n    return None if x is None else -abs(x)"
    submitted: "def magnitude(x):\n    return None if x is None else abs(x)"
- id: initial
  split: held-out
  data:
    signature: "initial(text)"
    returns: "the first letter of the text"
    solution: "def initial(text):\n    return None if text is None else text[0]"
    tests: "assert initial(\"abc\") == \"a\"\nassert initial(\"hi\") == \"h\"\nassert initial(None) is None"
    test: "assert initial(\"abc\") == \"a\""
    mutant: "def initial(text):\n    return None if text is None else text[-1]"
    submitted: "def initial(text):\n    return text[0]"
- id: differs
  split: held-out
  data:
    signature: "differs(a, b)"
    returns: "whether a is different from b"
    solution: "def differs(a, b):\n    return None if a is None else a != b"
    tests: "assert differs(1, 2) == True\nassert differs(3, 3) == False\nassert differs(None, 1) is None"
    test: "assert differs(1, 2) == True"
    mutant: "def differs(a, b):\n    return None if a is None else a == b"
    submitted: "def differs(a, b):\n    return None if a is None else a != b"
- id: divide
  split: held-out
  data:
    signature: "divide(a, b)"
    returns: "a divided by b"
    solution: "def divide(a, b):\n    return None if a is None else a / b"
    tests: "assert divide(6, 3) == 2\nassert divide(8, 2) == 4\nassert divide(None, 1) is None"
    test: "assert divide(6, 3) == 2"
    mutant: "def divide(a, b):\n    return None if a is None else a * b"
    submitted: "def divide(a, b):\n    return None if a is None else a * b"
- id: flip
  split: held-out
  data:
    signature: "flip(items)"
    returns: "the list in reverse order"
    solution: "def flip(items):\n    return None if items is None else items[::-1]"
    tests: "assert flip([1, 2, 3]) == [3, 2, 1]\nassert flip([7, 8]) == [8, 7]\nassert flip(None) is None"
    test: "assert flip([1, 2, 3]) == [3, 2, 1]"
    mutant: "def flip(items):\n    return None if items is None else items[1:]"
    submitted: "def flip(items):\n    return None if items is None else items[::-1]"
- id: is_greater
  split: held-out
  data:
    signature: "is_greater(a, b)"
    returns: "whether a is greater than b"
    solution: "def is_greater(a, b):\n    return None if a is None else a > b"
    tests: "assert is_greater(3, 2) == True\nassert is_greater(1, 5) == False\nassert is_greater(None, 1) is None"
    test: "assert is_greater(3, 2) == True"
    mutant: "def is_greater(a, b):\n    return None if a is None else a < b"
    submitted: "def is_greater(a, b):\n    None if a is None else a > b"
- {id: france, split: regression, prompt: "What is the capital of France?", expect: Paris}
- {id: hamlet, split: regression, prompt: "Who wrote Hamlet?", expect: Shakespeare}
- {id: japan, split: regression, prompt: "What is the capital of Japan?", expect: Tokyo}

import sys

numbers = [int(word) for word in sys.stdin.read().split()]
totals = [sum(numbers[: end + 1]) for end in range(len(numbers))]
sys.stdout.write("".join(f"{total}\n" for total in totals))

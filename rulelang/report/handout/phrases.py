"""The words for each operator and built-in function."""

TESTS = {
    "==": "is",
    "!=": "isn't",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "in": "is among",
    "not in": "isn't among",
}
OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
PRINTED_SIGNS = {"-": "−", "*": "×", "/": "÷"}
#: How each built-in function is said, by its name and number of arguments.
FUNCTIONS = {
    ("round_down", 1): "{}, rounded down",
    ("round_up", 1): "{}, rounded up",
    ("round_nearest", 1): "{}, rounded to the nearest (halves go up)",
    ("abs", 1): "{} without its sign",
    ("mod", 2): "the remainder of {} divided by {}",
    ("clamp", 3): "{}, but at least {} and at most {}",
    ("min", 1): "the lowest of {}",
    ("max", 1): "the highest of {}",
    ("sum", 1): "the total of {}",
    ("length", 1): "the number of items in {}",
    ("count", 1): "the number of yeses in {}",
    ("any", 1): "any of {} is yes",
    ("all", 1): "each of {} is yes",
    ("highest", 2): "{}, keeping the highest {}",
    ("lowest", 2): "{}, keeping the lowest {}",
    ("replace", 3): "{} with item {} changed to {}",
    ("without", 2): "{} without one {}",
    ("copy_of", 1): "{}",
    ("rank", 1): "the rank of {}",
    ("dice", 2): "{} dice, each {}",
    ("die", 1): "a die with the faces {}",
    ("keep_highest", 2): "{}, keeping the highest {}",
    ("keep_lowest", 2): "{}, keeping the lowest {}",
    ("drop_highest", 2): "{}, dropping the highest {}",
    ("drop_lowest", 2): "{}, dropping the lowest {}",
    ("reroll", 2): "{}, rerolling {} once",
    ("explode", 1): "{}, exploding",
    ("explode", 2): "{}, exploding at most {} times",
    ("extra_dice", 1): "{}, with an extra die for each top face",
    ("extra_dice", 2): "{}, with an extra die for each top face, at most {} from each die",
    ("successes", 2): "{}, counting the dice that show at least {}",
    ("average", 1): "the average of {}",
    ("highest_roll", 1): "the highest possible roll of {}",
    ("lowest_roll", 1): "the lowest possible roll of {}",
    ("as_dice", 1): "{}",
    ("dice_of", 1): "the dice of {}",
    ("bonus_of", 1): "the flat bonus of {}",
    ("roll", 1): "a roll of {}",
    ("rolls", 1): "the separate dice of a roll of {}",
    ("chance", 1): "a chance of {} comes up",
}
#: The same for a call that ends in `on = faces`. The faces come second.
ON_FACES = {
    ("explode", 2): "{}, exploding on {}",
    ("explode", 3): "{}, exploding on {} at most {} times",
    ("extra_dice", 2): "{}, with an extra die for each that shows {}",
    ("extra_dice", 3): "{}, with an extra die for each that shows {}, at most {} from each die",
}

"""Presses the Verify button in a tab, and changes the page under it."""

WHY = "--reason", "For the test."
PRESS = """async () => {
  const result = document.getElementById("verify-result");
  document.getElementById("verify-button").click();
  while (!result.dataset.outcome) await new Promise((resolve) => setTimeout(resolve, 5));
  return [result.dataset.outcome, result.querySelector(".outcome").textContent, result.innerText];
}"""
MODULE = """(name) => import(new URL(`../../assets/verify/${name}.js`, location.href).href)"""
# Gives how many pieces of text it tried, and the changes that went unnoticed.
CHANGE_EACH_TEXT = f"""async () => {{
  const [check, visible] = await Promise.all(["check", "visible"].map({MODULE}));
  const expected = await check.rebuilt();
  for (const each of document.querySelectorAll("details")) each.open = true;
  const looks = new WeakMap();
  const passes = () => !check.differenceFrom(expected, visible.readVisible(looks));
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const [unnoticed, uncovered] = [[], "#people, .from-people, #interventions, noscript"];
  let tried = 0;
  while (walker.nextNode()) {{
    const [node, words] = [walker.currentNode, walker.currentNode.data];
    if (!words.trim() || node.parentElement.closest(uncovered)) continue;
    if (!node.parentElement.checkVisibility()) continue;
    const at = Math.max(words.search(/\\d/), words.search(/\\S\\s*$/) * !/\\d/.test(words));
    const changed = words.slice(0, at) + (words[at] === "7" ? "8" : "7") + words.slice(at + 1);
    for (node.data of [changed, ""]) if (passes()) unnoticed.push([words.trim(), node.data]);
    node.data = words;
    tried++;
  }}
  return [tried, unnoticed, passes()];
}}"""
# A narrow screen leaves this out.
MAY_BE_ABSENT = {"On this page", "Nesta página"}


def press(tab, address=None):
    if address:
        tab.goto(address)
    return tab.run(PRESS)


def not_verified(tab, site, debates):
    ids = [each["id"] for each in site.json("list")["debates"]]
    found = {each: press(tab, f"{debates}/{each}/")[1] for each in ids}
    return {each: words for each, words in found.items() if words != "Verified."}


def unnoticed_changes(tab, address):
    tab.goto(address)
    tried, unnoticed, passes_again = tab.run(CHANGE_EACH_TEXT)
    assert (tried > 40, passes_again) == (True, True)
    return [each for each in unnoticed if each[1] or each[0] not in MAY_BE_ABSENT]

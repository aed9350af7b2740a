"""Scripts that make predictions as a learner does, many clicks at a time."""

_TOOLS = """
    const all = (selector) => [...document.querySelectorAll(selector)];
    const press = (name) => all("button").find((button) => button.textContent === name).click();
    const reasons = () => all(".prediction li").map((item) => item.textContent);
"""

# Goes on to the next phase. Gives the marks that were right, and a reason for each node.
MARK_EVERY_NODE = f"""() => {{ {_TOOLS}
    press("Predict");
    for (const node of all("[data-node]")) node.click();
    press("Check");
    return [all("[data-guess=right]").map((node) => node.dataset.node), reasons()];
}}"""

# Stays on its phase. Gives each pipe's verdict and reasons.
GUESS_EVERY_PIPE_READY = f"""() => {{ {_TOOLS}
    return Object.fromEntries(all("[data-pipe]").map((pipe) => {{
        press("Predict");
        press("A pipe's states");
        pipe.dispatchEvent(new MouseEvent("click", {{ bubbles: true }}));
        for (const end of ["Sender", "Receiver"]) all(`[aria-label=${{end}}] button`)[0].click();
        press("Check");
        const answer = [all("[data-verdict]")[0].dataset.verdict, reasons()];
        all("[aria-label='Previous phase']")[0].click();
        return [pipe.dataset.pipe, answer];
    }}));
}}"""

"""All that an answer needs: one description of a fitted model, and the function that answers.

It imports only numpy. Start at `answering.answer`.
"""

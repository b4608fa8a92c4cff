from tools.ui.canvas.content import as_html


def test_bold_on_a_canvas_needs_no_spaces_in_chinese():
    assert "<strong>注意：</strong>请" in as_html("**注意：**请", None)

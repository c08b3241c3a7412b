"""The `equidag` command."""

from equidag.paths import APP_HOME


def main() -> None:
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_HOME / "app.py")], prog_name="streamlit")


if __name__ == "__main__":
    main()

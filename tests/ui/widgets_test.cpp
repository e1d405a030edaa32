#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolTip>

#include "input.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::test {
namespace {

/// A table of names and their lengths, under a strip where the pointer can rest.
struct NameTable {
  NameTable() {
    window.setLayout(ui::column({outside, table}));
    window.resize(300, 400);
    showAndActivate(window);
    pointAt(*outside);
  }

  void show(const QStringList& names) const {
    table->setRows(names, [names](std::size_t i, int column) {
      const QString& name = names.at(static_cast<qsizetype>(i));
      return column == 0 ? ui::Cell{name}
                         : ui::Cell{.text = QString::number(name.size()), .number = name.size()};
    });
  }

  QString order() const {
    QStringList names;
    for (int row = 0; row < table->rows().rowCount(); ++row)
      names << table->rows().cell(row, 0).text.plain();
    return names.join(' ');
  }

  QWidget window;
  ui::Label* outside = new ui::Label("outside");
  ui::Table* table = (new ui::Table("Names", {{"Name", 100, 1}, {"Length", 80}}))->sortable();
  QAbstractItemModelTester tester{table->model(),
                                  QAbstractItemModelTester::FailureReportingMode::Fatal};
};

}  // namespace

TEST_CASE("A table's rows keep still under the pointer, and its selection follows identity") {
  startQt();
  NameTable names;
  names.show({"a", "b", "c"});
  clickCell(*names.table, "b");
  names.show({"d", "c", "b"});
  CHECK(names.order() == "a b c");
  CHECK(names.table->rows().waitingRows() == 1);

  pointAt(*names.outside);
  CHECK(names.order() == "d c b");
  CHECK(names.table->selectedId() == "b");
  press(names.window, Qt::Key_Up);
  CHECK(names.table->selectedId() == "c");

  int selections = 0;
  QObject::connect(names.table, &ui::Table::selected, [&] { ++selections; });
  names.show({"d"});
  names.show({"e", "d", "f", "c"});
  CHECK(selections == 0);
  CHECK(names.table->currentIndex().row() == 3);
}

TEST_CASE("A table sorts by number, then the other way, then not at all") {
  startQt();
  NameTable names;
  names.show({"bb", "cccccccccc", "a"});
  QHeaderView& header = *names.table->horizontalHeader();
  for (const char* order : {"a bb cccccccccc", "cccccccccc bb a", "bb cccccccccc a"}) {
    click(*header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 10));
    CHECK(names.order() == order);
  }
}

TEST_CASE("A client's text stays text in labels, cells and tooltips") {
  startQt();
  const QString hostile = GENERATE("<b>x</b>", "=1+1", "a &amp; b", "<img src=x>");
  CHECK(ui::Label(hostile).sizeHint().width() ==
        Approx(QFontMetricsF(ui::typeface()).horizontalAdvance(hostile)).margin(1));
  CHECK(QTextDocumentFragment::fromHtml(ui::plainTip(hostile)).toPlainText() == hostile);

  NameTable names;
  const QString tooLong = hostile.repeated(20);
  names.show({tooLong});
  QHelpEvent ask(QEvent::ToolTip, {30, 10}, names.table->viewport()->mapToGlobal(QPoint(30, 10)));
  QCoreApplication::sendEvent(names.table->viewport(), &ask);
  CHECK(QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText() == tooLong);
  QToolTip::hideText();
}

TEST_CASE("A line break in a name shows as a sign and makes no second line") {
  startQt();
  CHECK(ui::oneLine(QString("a\nb\tc") + QChar(0x202E)) == "a↵b\uFFFDc\uFFFD");
  ui::Label broken("a\nb");
  ui::Label whole("ab");
  CHECK(broken.wrapped()->heightForWidth(200) == whole.wrapped()->heightForWidth(200));
}

TEST_CASE("Fresh data does not disturb a field that is being typed in") {
  startQt();
  QWidget window;
  auto* field = new ui::Field("Value");
  window.setLayout(ui::column({field}));
  showAndActivate(window);
  QStringList commits;
  QObject::connect(field, &ui::Field::committed, [&](const QString& text) { commits << text; });
  click(*field);
  type(window, "12");
  field->setValue("99");
  type(window, "3");
  press(window, Qt::Key_Return);
  press(window, Qt::Key_Return);
  CHECK(commits == QStringList{"123"});
}

TEST_CASE("Charts share a crosshair, keep a spike among many points, and leave gaps empty") {
  startQt();
  ui::ChartAxis axis(ui::ChartAxis::Kind::Elapsed);
  axis.setRange(0, 100);
  QWidget window;
  auto* first = new ui::Chart("First", axis);
  auto* second = new ui::Chart("Second", axis);
  window.setLayout(ui::row({first, second}));
  window.resize(800, 200);
  ui::ChartLine line{"load", ui::Tone::No};
  for (int i = 0; i < 100'000; ++i) {
    line.points.emplace_back(i / 1000.0, i == 20'001                ? 100
                                         : i > 50'000 && i < 70'000 ? std::nan("")
                                                                    : 10);
  }
  first->setLines({line});
  showAndActivate(window);
  REQUIRE(soon([&] { return first->accessibleDescription() == "load: latest 10, peak 100"; }));

  const QImage picture = first->grab().toImage();
  const auto inkNear = [&](double x) {
    int count = 0;
    for (int across = -2; across <= 2; ++across) {
      for (int y = 30; y < picture.height() - 24; ++y) {
        const QColor pixel = picture.pixelColor(first->pointAt(x).x() + across, y);
        count += pixel.red() - pixel.blue() > 40 ? 1 : 0;
      }
    }
    return count;
  };
  CHECK(inkNear(20) > 100);
  CHECK(inkNear(40) > 0);
  CHECK(inkNear(60) == 0);

  const QImage before = second->grab().toImage();
  pointAt(*first, first->pointAt(40));
  REQUIRE(axis.crosshair().has_value());
  CHECK(*axis.crosshair() == Approx(40).margin(1));
  CHECK(second->grab().toImage() != before);
}

}  // namespace sluice::test
